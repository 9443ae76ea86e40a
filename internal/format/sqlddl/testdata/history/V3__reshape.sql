ALTER TYPE order_status ADD VALUE 'packed' BEFORE 'paid';
ALTER TYPE order_status RENAME VALUE 'paid' TO 'settled';
ALTER TYPE address ADD ATTRIBUTE city text;

ALTER TABLE customers ADD COLUMN IF NOT EXISTS phone varchar(20), DROP CONSTRAINT customers_key_index_key;
ALTER TABLE customers RENAME tier TO plan;
ALTER TABLE ONLY orders
    ALTER weight SET NOT NULL,
    ALTER COLUMN weight SET DEFAULT 0,
    ALTER COLUMN weight SET STATISTICS 100,
    DROP CONSTRAINT orders_quantity_check1;
ALTER TABLE orders ALTER COLUMN coupon TYPE text USING coupon::text;
ALTER TABLE orders RENAME COLUMN shipped TO sent;
ALTER TABLE archive ADD PRIMARY KEY USING INDEX archive_id;
ALTER TABLE a_table_whose_name_is_long_enough_to_be_cut_short
    DROP CONSTRAINT a_table_whose_name_is_long_en_a_column_whose_name_is_just_a_key;
ALTER INDEX open_order RENAME TO one_open_order;
ALTER TABLE events DROP COLUMN note CASCADE;
