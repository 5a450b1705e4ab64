CREATE TABLE libraries (id integer PRIMARY KEY, rails text, searched text, lockbox text, fernet text, laravel text,
  prisma text, tink text, nostr text);
INSERT INTO libraries VALUES (1, 'hush a', 'hush b', 'hush c', 'hush d', 'hush e', 'hush f', 'hush g', 'hush Zoë');
CREATE TABLE trips (id integer PRIMARY KEY, title text, goal integer);
INSERT INTO trips VALUES (1, 'hush trip', 120), (2, 'hush tour', NULL);
CREATE TABLE visits (email text UNIQUE, town text, code text CHECK (length(code) < 9));
INSERT INTO visits VALUES ('Hush@example.com', 'hush town', 'hush'), (NULL, '', NULL);
