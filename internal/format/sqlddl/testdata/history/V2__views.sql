CREATE VIEW big_orders AS
SELECT o.id, o.price AS amount, c."Name" buyer, o.placed::date, count(*) OVER (), o.quantity + 1 AS next
FROM orders o JOIN customers AS c ON c.id = o.customer_id
WHERE o.price > 100;

CREATE VIEW recent (moment) AS WITH e AS (SELECT at, body FROM events) SELECT * FROM e;
CREATE MATERIALIZED VIEW notes AS SELECT e.* FROM (SELECT note, at FROM events) e WITH NO DATA;

CREATE TABLE billing.invoices (LIKE orders INCLUDING DEFAULTS INCLUDING INDEXES, due date);
CREATE TABLE vip_customers (perks int) INHERITS (customers);
CREATE TABLE archive AS SELECT id, status, coupon AS code FROM orders;
SELECT id, weight INTO weights FROM orders;

CREATE UNIQUE INDEX ON customers (lower(key));
CREATE UNIQUE INDEX open_order ON orders (customer_id) WHERE status = 'pending';
CREATE UNIQUE INDEX archive_id ON archive USING btree (id);
CREATE INDEX ON orders (placed);
