package server

import "github.com/contractbot/contractbot/internal/lineage"

// routeIngest adds the routes that jobs post to.
func (a *app) routeIngest() {
	a.routes.Handle("POST /api/v1/lineage", lineage.Handler{Token: a.config.IngestToken, Store: a.store, Log: a.config.Log})
}
