extension Finding.Code {
  /// What a code stands for, in one line of the reference.
  package enum Meaning: Sendable {
    case blocker(String)
    case warning(String)
    /// A blocker or a warning, by circumstance.
    case either(String)
  }

  package var meaning: Meaning {
    switch self {
    case .accountConflict: .blocker("two secrets would share a keychain account, or it holds another value")
    case .addedColumn:
      .warning(
        "a new column breaks an INSERT that lists no columns, a strict reader of `SELECT *`, or a prepared statement")
    case .alreadyEncrypted:
      .blocker("a new field holds another library's ciphertext that no `from` opens, or our envelope out of its place")
    case .checkConstraint: .either("a constraint reads the field; a warning if ciphertext meets it")
    case .columnConflict: .blocker("a twin or index column is taken, is NOT NULL, or has too long a name")
    case .collationChanged: .blocker("Postgres: the key's index was built with another version of its collation")
    case .computesByField: .warning("a view or a function computes or sorts by the field, and will give wrong results")
    case .conditionReadsField:
      .blocker("`when` reads a column that is encrypted or that the run rewrites, in any table")
    case .contextShared: .blocker("two fields would have one context")
    case .coreData: .warning("a Core Data model knows nothing of ciphertext or of added columns")
    case .dependentObject:
      .either(
        """
        a view, function or other object rests on the field's type, filters or joins by it, or assigns it; a warning for a PL/pgSQL \
        function that returns that type, and for an index or statistics that will lose settings; or, in SQLite, \
        writing it needs a function or collation that only the application has
        """)
    case .diskSpace: .warning("the snapshot may not fit in its folder")
    case .expressionIndex: .blocker("an index's expression or condition reads the field")
    case .fieldChanged:
      .blocker(
        """
        `bind`, `context`, `into`, `lookup`, `record`, `as`, the tier's key or `version_column` is not what the \
        field was encrypted with
        """)
    case .fieldNotListed: .warning("a field has left the policy or its encrypted tiers, and stays encrypted")
    case .foreignKey:
      .blocker(
        "the field is at either end of a foreign key; or a foreign key has to be re-created, and some rows break it")
    case .formatMismatch:
      .blocker("the values that the application has sealed, or their column, show other settings than the policy's")
    case .frameworkSchema:
      .blocker("from `init`: the framework's own code reads the column, or would not know a column that it needs")
    case .fullTextIndex:
      .either(
        """
        the field feeds a full-text index; a warning where an index's source is unknown, and a sample of it has none \
        of the field's words
        """)
    case .generatedColumn: .blocker("the field is generated, or a generated column reads it")
    case .guardLost: .either("the guard is gone or disabled; `verify` exits 1, and `finalize` is blocked")
    case .indexLost: .either("the index on a blind index is gone; `verify` exits 1, and `finalize` is blocked")
    case .indexNotImported: .blocker("an import cannot fill a blind index without the main key")
    case .indexOperatorClass: .blocker("an index on the field cannot index text")
    case .indexOutOfOrder: .blocker("the index to page by is out of order, or lacks rows")
    case .indexOverflow: .blocker("a value would be too long for an index once encrypted")
    case .inheritance: .blocker("the table has inheritance children, or the field's type is inherited")
    case .keyColumn:
      .blocker(
        """
        the field is SQLite's rowid, or part of the policy's `key`, of one that values are bound to, or of a \
        published table's replica identity; or has a twin and is part of the primary key
        """)
    case .keyFilePermissions: .warning("the group or others can read the key file or the passphrase file")
    case .keyNotRotated: .warning("`rotate` leaves a field that is under its library's own key")
    case .keyReused: .warning("the new key has been this database's key before")
    case .keySlotDamaged: .warning("a stored passphrase or recovery code fails its checksum")
    case .keyWear: .warning("the key will have sealed over 2^31 values")
    case .lengthRevealsValue:
      .blocker("a new field holds numbers or a few values, and the policy does not say whether to pad it")
    case .lockTooLong:
      .either("a change of type would outlast `--max-lock`; a warning for a scrub, and for what a rollback still owes")
    case .lookupCollision: .blocker("values under a unique index are equal once normalized")
    case .lookupNormalization: .blocker("a unique index finds more values equal than `normalize` does")
    case .lossyFormat:
      .either(
        """
        a value would not come back exactly from a record or another library's format; or a preference's secret is \
        not text, or has no account
        """)
    case .missingObject:
      .either(
        """
        a recorded table or column is gone; it blocks a rollback, a rotation, and a new field that may be the same \
        one
        """)
    case .missingPrivilege: .blocker("the role lacks a privilege")
    case .noOwner: .blocker("a row has a value to encrypt, and NULL in its `key_per` column")
    case .noUsableKey: .blocker("the policy's `key` is not unique and NOT NULL, or there is no key to bind rows to")
    case .nothingToEncrypt: .warning("the policy lists no field in a tier that is encrypted")
    case .nothingToTry: .warning("a dry run found no value in the field")
    case .ownerChanged: .either("a row has changed hands, so an owner's key cannot be given up yet")
    case .ownerKeysTable: .either("`user_keys` is gone or unfit; a warning that a rollback removes its keys")
    case .ownerPadded: .blocker("a `char(n)` column pads ids with spaces, and would make two owners of one")
    case .ownersSkipped: .warning("values were left because their owners' keys are not at hand")
    case .partitionKey: .blocker("the field decides a row's partition or shard")
    case .plainIndex: .warning("searches and order by an index will stop matching")
    case .plaintextCopy: .either("another column holds a field's values; a warning while the migration is unfinished")
    case .plaintextDefault: .warning("the column's default puts plaintext into new rows")
    case .plaintextRemains:
      .either("the files are not scrubbed, or a twin's plaintext is not emptied; it blocks giving up an owner's key")
    case .policyChanged: .blocker("fields were added or removed while a migration is unfinished")
    case .queryReadsField:
      .warning("one of the application's statements filters, joins, sorts or computes by the field")
    case .replicaIdentity:
      .either("a published table has no replica identity, or FULL; a warning where subscribers need the schema changes")
    case .rollbackUnfinished: .either("a rollback is unfinished: `run` would abandon it, and `finalize` refuses")
    case .rowLevelSecurity: .blocker("a policy may hide rows from the role")
    case .rowSecurityReadsField: .either("a row security policy reads the field; a warning once the field is encrypted")
    case .schemaNotRestored: .warning("rollback could not undo a schema change, and exits 1")
    case .scrubIncomplete: .warning("the scrub could not clean something, and the command exits 4")
    case .sharedFormat: .warning("a rollback of another library's format also decrypts what the application sealed")
    case .snapshotAltered: .warning("the snapshot fails to authenticate, or has grown")
    case .snapshotForeign: .warning("the file is not this migration's snapshot")
    case .snapshotHoldsOwner: .blocker("a snapshot may hold the values of an owner whose key is to be given up")
    case .snapshotMissing:
      .warning(
        """
        the snapshot is in neither the recorded folder nor the current one; or is another database's, and was not \
        deleted
        """)
    case .snapshotTruncated: .warning("the snapshot is cut short")
    case .snapshotUnusable:
      .warning("the snapshot cannot be read, is under another key, or has no lasting key to match rows by")
    case .strictType: .blocker("a column of a STRICT table cannot hold text")
    case .tableNotExported: .warning("an export lacks a table of the policy that no run has encrypted")
    case .tableRewrite: .warning("making the field `text` rewrites the table under an exclusive lock")
    case .triggerFillsField:
      .either("a trigger inserts plaintext into the field; a warning if it inserts another field's ciphertext")
    case .triggerReadsField:
      .either("a trigger compares or computes with the field; a warning once the field is encrypted")
    case .triggerWritesField: .either("a trigger assigns the field; a warning once the field is encrypted")
    case .triggersSuppressed:
      .warning("triggers or rules will not fire for the run's writes, or disabling them holds up other writers")
    case .twinNotFinal: .either("`finalize` cannot empty or drop a plaintext column, or the migration is unfinished")
    case .twinNotPublished:
      .blocker("a publication's column list has the field, and leaves out its twin or blind index")
    case .typeChanges:
      .warning("Postgres: a column becomes `text`, which prepared statements and strict readers will notice")
    case .typeNotChecked:
      .blocker("imported values cannot be opened, to see that the column's type would give them back")
    case .unexaminedTable: .warning("a table could not be read; no key is retired or destroyed until it can be")
    case .unguardedField: .warning("the guard cannot tell a field's ciphertext from plaintext")
    case .uniqueIndex:
      .either(
        """
        a unique index would stop finding duplicates, and the field has no `lookup` or the index cannot move to one, \
        as with `NULLS NOT DISTINCT`, an index of one partition or a `numeric` with no scale; a warning for a twin
        """)
    case .unlistedCiphertext:
      .warning("a column that is no field holds ciphertext under the key; the command exits 1 and keeps the key")
    case .unlistedSensitiveColumn:
      .either(
        """
        `plan --strict`: the policy does not mention a column that looks sensitive; a warning once a `# Blocked:` \
        comment names it
        """)
    case .unmatchedPaths: .warning("a field's `paths` select nothing in any document")
    case .unreadableValues: .warning("`plan`, given the key, found values that a run would leave and report")
    case .unsupportedTable:
      .blocker(
        """
        a virtual or typed table, a single partition, or a table with a foreign partition, or distributed by append \
        or range
        """)
    case .valueTooLarge:
      .blocker("a value or a row would pass the engine's limit once encrypted, or a value would not fit in memory")
    case .versionColumn: .blocker("the version column is a key, a field or not an integer, or holds more than 0 and 1")
    case .viewShowsCiphertext: .warning("a view or other object that reads the field will see ciphertext")
    case .wholeRowReader:
      .either(
        """
        an added column breaks a function, view or trigger that inserts or combines `*`, or inserts with no column \
        list; a warning once it is added
        """)
    case .wrongKey: .blocker("a new field holds our envelopes under another key")
    }
  }
}
