SET search_path TO billing, public;
CREATE TABLE payments (id uuid PRIMARY KEY, invoice bigint REFERENCES invoices (id), paid boolean DEFAULT 'f');
ALTER TABLE weights SET SCHEMA billing;
ALTER TABLE weights RENAME TO masses;
DROP INDEX one_open_order;
DROP TABLE invoices CASCADE;

CREATE TEMP TABLE archive (scratch int);
DROP TABLE archive;

DO $$ BEGIN
    CREATE TYPE channel AS ENUM ('web', 'shop');
EXCEPTION WHEN duplicate_object THEN NULL;
END $$;
ALTER TABLE payments ADD channel channel[];
COMMENT ON COLUMN payments.paid IS 'Settled'
    ' in full';
