-- Made-up data, in SwiftData's shape: 250 entries, with a twin that is not optional and starts empty.
-- SwiftData enforces that itself, and writes no NOT NULL.
PRAGMA journal_mode = WAL;
CREATE TABLE ZENTRY (
  Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER, Z_OPT INTEGER,
  ZCONTENT VARCHAR, ZENCRYPTEDCONTENT BLOB
);
WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 250)
INSERT INTO ZENTRY (Z_PK, Z_ENT, Z_OPT, ZCONTENT, ZENCRYPTEDCONTENT)
SELECT n, 1, 1, 'hush 日記 ' || n, x'' FROM numbers;
