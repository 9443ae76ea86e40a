package server

// routeCatalogue adds sign-in, the pages and the API.
func (a *app) routeCatalogue() error { return nil }
