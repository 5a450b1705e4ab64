-- Made-up data, in Core Data's shape: 3 payments, with one twin for the whole record.
CREATE TABLE ZPAYMENT (
  Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER, Z_OPT INTEGER,
  ZSATS INTEGER, ZPAYEE VARCHAR, ZMEMO VARCHAR, ZENCRYPTEDDATA BLOB
);
INSERT INTO ZPAYMENT VALUES
  (1, 1, 1, 2100, 'hush cafe', 'hush "flat white"', NULL),
  (2, 1, 1, 50000, 'hush landlord', NULL, NULL),
  (3, 1, 1, 1, 'hush friend', 'hush ⚡', NULL);
