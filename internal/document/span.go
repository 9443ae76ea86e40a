package document

// Span returns the offsets of the last token's first byte, and of the one after it.
func (t *Tokens) Span() (start, end int) { return t.start, t.end }
