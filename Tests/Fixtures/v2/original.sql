CREATE TABLE people (id integer PRIMARY KEY, email varchar(40) UNIQUE, age integer, card text, note text, settings text);
INSERT INTO people VALUES
  (1, 'Hush.One@example.com', 31, 'hush 1', 'hush Zoë', '{"pin": "hush\u00e9", "theme": "dark"}'),
  (2, 'hush.two@example.com', NULL, '', 'hush', '{"pin": 1234}'),
  (3, NULL, -7, 'hush 3', NULL, NULL),
  (4, 'hush.four@example.com', 0, 'hush 4', 'hush 4', '{}'),
  (5, 'hush.five@example.com', 55, NULL, 'hush 5', '{"pin": "hush 5"}');
CREATE TABLE entries (id integer PRIMARY KEY, user_id integer, body text);
INSERT INTO entries VALUES (1, 1, 'hush a'), (2, 2, 'hush b'), (3, 3, 'hush c'), (4, 2, 'hush d');
