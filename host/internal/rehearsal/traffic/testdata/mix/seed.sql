CREATE TABLE users (id bigint PRIMARY KEY, email text UNIQUE, public_id uuid UNIQUE, deleted_at timestamptz);
INSERT INTO users SELECT n, 'u' || n || '@example.com', md5(n::text)::uuid, CASE WHEN n > 90 THEN now() END FROM generate_series(11, 99) n;

CREATE TABLE products (sku text PRIMARY KEY);
INSERT INTO products VALUES ('hush 1'), ('{{baseUrl}}'), ('..'), ('../admin'), ('export');

-- Large enough to be sampled. An order's id starts with its user's.
CREATE TABLE orders (id bigint PRIMARY KEY, buyer bigint REFERENCES users, sku text REFERENCES products);
INSERT INTO orders SELECT u.id * 1000 + n, u.id, 'hush 1' FROM users u, generate_series(1, 300) n;
CREATE TABLE order_items (order_id bigint, line int, PRIMARY KEY (order_id, line)) PARTITION BY HASH (order_id);
CREATE TABLE order_items_0 PARTITION OF order_items FOR VALUES WITH (MODULUS 1, REMAINDER 0);
INSERT INTO order_items SELECT id, 7 FROM orders;

CREATE SCHEMA "Odd one";
CREATE TABLE "Odd one"."Category" ("Key ""x""" text PRIMARY KEY);
INSERT INTO "Odd one"."Category" VALUES ('hush-a'), ('hush-b');
CREATE TABLE interests (user_id bigint REFERENCES users, about text REFERENCES "Odd one"."Category");
INSERT INTO interests VALUES (11, 'hush-a'), (12, 'hush-b');

CREATE TABLE coupons (code text PRIMARY KEY);
CREATE TABLE folders (id text PRIMARY KEY);
INSERT INTO folders VALUES ('a/b');
