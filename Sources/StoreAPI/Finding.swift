import Wording

/// A warning or a blocker.
package struct Finding: Equatable, Sendable {
  /// Scripts match on these, so they never change.
  package enum Code: String, CaseIterable, Encodable, Sendable {
    case accountConflict = "account_conflict"
    case addedColumn = "added_column"
    case alreadyEncrypted = "already_encrypted"
    case checkConstraint = "check_constraint"
    case columnConflict = "column_conflict"
    case collationChanged = "collation_changed"
    case computesByField = "computes_by_field"
    case conditionReadsField = "condition_reads_field"
    case contextShared = "context_shared"
    case coreData = "core_data"
    case dependentObject = "dependent_object"
    case diskSpace = "disk_space"
    case expressionIndex = "expression_index"
    case fieldChanged = "field_changed"
    case fieldNotListed = "field_not_listed"
    case foreignKey = "foreign_key"
    case formatMismatch = "format_mismatch"
    case frameworkSchema = "framework_schema"
    case fullTextIndex = "full_text_index"
    case generatedColumn = "generated_column"
    case guardLost = "guard_lost"
    case indexLost = "index_lost"
    case indexNotImported = "index_not_imported"
    case indexOperatorClass = "index_operator_class"
    case indexOutOfOrder = "index_out_of_order"
    case indexOverflow = "index_overflow"
    case inheritance
    case keyColumn = "key_column"
    case keyFilePermissions = "key_file_permissions"
    case keyNotRotated = "key_not_rotated"
    case keyReused = "key_reused"
    case keySlotDamaged = "key_slot_damaged"
    case keyWear = "key_wear"
    case lengthRevealsValue = "length_reveals_value"
    case lockTooLong = "lock_too_long"
    case lookupCollision = "lookup_collision"
    case lookupNormalization = "lookup_normalization"
    case lossyFormat = "lossy_format"
    case missingObject = "missing_object"
    case missingPrivilege = "missing_privilege"
    case noOwner = "no_owner"
    case noUsableKey = "no_usable_key"
    case nothingToEncrypt = "nothing_to_encrypt"
    case nothingToTry = "nothing_to_try"
    case ownerChanged = "owner_changed"
    case ownerKeysTable = "owner_keys_table"
    case ownerPadded = "owner_padded"
    case ownersSkipped = "owners_skipped"
    case partitionKey = "partition_key"
    case plainIndex = "plain_index"
    case plaintextCopy = "plaintext_copy"
    case plaintextDefault = "plaintext_default"
    case plaintextRemains = "plaintext_remains"
    case policyChanged = "policy_changed"
    case queryReadsField = "query_reads_field"
    case replicaIdentity = "replica_identity"
    case rollbackUnfinished = "rollback_unfinished"
    case rowLevelSecurity = "row_level_security"
    case rowSecurityReadsField = "row_security_reads_field"
    case schemaNotRestored = "schema_not_restored"
    case scrubIncomplete = "scrub_incomplete"
    case sharedFormat = "shared_format"
    case snapshotAltered = "snapshot_altered"
    case snapshotForeign = "snapshot_foreign"
    case snapshotHoldsOwner = "snapshot_holds_owner"
    case snapshotMissing = "snapshot_missing"
    case snapshotTruncated = "snapshot_truncated"
    case snapshotUnusable = "snapshot_unusable"
    case strictType = "strict_type"
    case tableNotExported = "table_not_exported"
    case tableRewrite = "table_rewrite"
    case triggerFillsField = "trigger_fills_field"
    case triggerReadsField = "trigger_reads_field"
    case triggerWritesField = "trigger_writes_field"
    case triggersSuppressed = "triggers_suppressed"
    case twinNotFinal = "twin_not_final"
    case twinNotPublished = "twin_not_published"

    case typeChanges = "type_changes"
    case typeNotChecked = "type_not_checked"
    case unexaminedTable = "unexamined_table"
    case unguardedField = "unguarded_field"
    case uniqueIndex = "unique_index"
    case unlistedCiphertext = "unlisted_ciphertext"
    case unlistedSensitiveColumn = "unlisted_sensitive_column"
    case unmatchedPaths = "unmatched_paths"
    case unreadableValues = "unreadable_values"
    case unsupportedTable = "unsupported_table"
    case valueTooLarge = "value_too_large"
    case versionColumn = "version_column"
    case viewShowsCiphertext = "view_shows_ciphertext"
    case wholeRowReader = "whole_row_reader"
    case wrongKey = "wrong_key"
  }

  package var code: Code
  package var table: String?
  package var column: String?
  package var message: String
  package var remedy: Advice
  /// Whether a run only repeats it from its plan.
  package var isFromPlan = false

  package init(_ code: Code, _ message: String, remedy: Advice) {
    self.code = code
    self.message = message
    self.remedy = remedy
  }

  /// The message is a sentence: the table or column, then `predicate`.
  package init(_ code: Code, _ table: TableName, _ column: String?, _ predicate: String, remedy: Advice) {
    self.init(code, "\(table)\(column.map { ".\($0)" } ?? "") \(predicate)", remedy: remedy)
    self.table = table.description
    self.column = column
  }
}

extension Finding {
  /// A scrub of one of the state's tables has failed.
  package static func wrapsRemain(in table: String, because error: any Error, remedy: Advice) -> Finding {
    Finding(
      .scrubIncomplete,
      "the database's files may still hold wrapped keys that have left \(table): \((error as? StoreError)?.message ?? String(describing: error))",
      remedy: remedy)
  }
}

extension Finding: Encodable {
  private enum CodingKeys: CodingKey {
    case code, table, column, message, remedy
  }

  /// Every member is always there, null if need be.
  package func encode(to encoder: any Encoder) throws {
    var members = encoder.container(keyedBy: CodingKeys.self)
    try members.encode(code, forKey: .code)
    try members.encode(table, forKey: .table)
    try members.encode(column, forKey: .column)
    try members.encode(message, forKey: .message)
    try members.encode(remedy, forKey: .remedy)
  }
}
