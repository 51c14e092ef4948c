-- A small shop. To make the database: sqlite3 shop.db < examples/shop.sql
CREATE TABLE products (id INTEGER PRIMARY KEY, category TEXT);
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, city TEXT, age INTEGER, returns TEXT);
CREATE TABLE orders (
  id INTEGER PRIMARY KEY,
  customer INTEGER REFERENCES customers,
  product INTEGER REFERENCES products,
  amount REAL
);

INSERT INTO products VALUES (1, 'garden'), (2, 'books'), (3, 'garden'), (4, 'toys');

INSERT INTO customers VALUES
  (1, 'Ada', 'Leeds', 39, 'yes'), (2, 'Ben', 'Leeds', 66, 'no'),
  (3, 'Cleo', 'York', 50, 'yes'), (4, 'Dev', 'Leeds', 25, 'no'),
  (5, 'Eli', 'Leeds', 21, 'yes'), (6, 'Fay', NULL, 45, 'no'),
  (7, 'Gus', 'Hull', 38, 'yes'), (8, 'Hana', 'Leeds', 34, 'no'),
  (9, 'Ivo', 'Hull', 54, 'no'), (10, 'Jo', 'York', 37, 'yes'),
  (11, 'Kim', 'Leeds', 26, 'no'), (12, 'Lev', 'York', 33, 'yes'),
  (13, 'Mia', 'Leeds', 61, 'no'), (14, 'Ned', 'York', 37, 'yes'),
  (15, 'Oda', 'Leeds', 30, NULL), (16, 'Pia', 'York', 38, NULL);

INSERT INTO orders VALUES
  (101, 1, 1, 120), (102, 1, 2, 15), (103, 2, 2, 140), (104, 2, 1, 20),
  (105, 3, 3, 95), (106, 4, 4, 110), (107, 4, 3, 35), (108, 5, 1, 60),
  (109, 5, 4, 25), (110, 6, 2, 30), (111, 7, 3, 150), (112, 7, 4, 90),
  (113, 8, 1, 40), (114, 8, 3, 12), (115, 9, 4, 75), (116, 9, 2, 100),
  (117, 10, 2, 22), (118, 10, 3, 70), (119, 12, 1, 85), (120, 13, 3, 28),
  (121, 13, 2, 65), (122, 14, 1, 18), (123, 14, 1, 200), (124, 15, 3, 105),
  (125, 15, 2, 45), (126, 16, 4, 130);
