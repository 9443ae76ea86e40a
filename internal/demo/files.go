package demo

import (
	"fmt"
	"strings"

	"github.com/contractbot/contractbot/internal/sandbox"
)

const (
	customerID           = `{"name": "customer_id", "type": "string"}`
	customerIDDeprecated = `{"name": "customer_id", "type": "string", "deprecated": "Read buyer_uuid"}`
	buyerRequired        = `{"name": "buyer_uuid", "type": "string"}`
	buyer                = `{"name": "buyer_uuid", "type": ["null", "string"], "default": null}`
	guestEmail           = `{"name": "guest_email", "type": ["null", "string"], "default": null}`
	inCents              = `{"name": "total", "type": "long", "unit": "cents"}`
	inDollars            = `{"name": "total", "type": "long", "unit": "dollars"}`
)

// orders returns the topic's contract with some fields after its key.
func orders(version string, fields ...string) sandbox.Files {
	return sandbox.Files{"events/orders.avsc": fmt.Sprintf(`{
  "type": "record",
  "name": "OrderCreated",
  "namespace": "market.harbor.orders",
  "fields": [
    {"name": "order_id", "type": "string"},
    %s
  ],
  "contract": {
    "name": "orders",
    "version": %q,
    "owner": {"team": "checkout", "contact": "checkout-oncall@example.com"}
  }
}
`, strings.Join(fields, ",\n    "), version)}
}

const settings = `slack: "#data-contracts"
notice_period: 14d
consumers_complete: true
`

const analyticsConsumers = `consumers:
  - name: revenue-dashboard
    owners: ["@harbor/analytics"]
    slack: "#analytics-alerts"
    reads:
      - {contract: orders, fields: [order_id, customer_id]}
`

const financeConsumers = `consumers:
  - name: ledger-export
    owners: ["@harbor/finance"]
    slack: "#finance-data"
    reads:
      - {contract: orders, fields: [order_id, total]}
`

var channels = []string{"#data-contracts", "#analytics-alerts", "#finance-data"}
