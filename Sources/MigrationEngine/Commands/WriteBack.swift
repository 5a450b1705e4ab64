import FieldCrypto
import StoreAPI
import Wording

/// Encrypts one row, for an application that has just read or written it.
package struct WriteBack {
  private let owner: String?
  private let database: OpenDatabase

  private var tables: Tables { database.tables }

  package init(owner: String?, in database: OpenDatabase) {
    self.owner = owner
    self.database = database
  }

  /// Returns how many values it has sealed. It leaves no entry in the history, since there may be one call for each row.
  package func seal(_ key: [Value], in table: String) throws -> Int {
    if let own = owner.map({ OwnRows(of: $0, in: database) }), try own.areUnrecorded() {
      return try seal(key, in: record(named: table, among: own.enter(makesKey: true)))
    }
    return try database.runner.attempting(claims: true) {
      let record = try record(named: table, among: tables.state.tables)
      if let owner { try database.owners.enterScope(of: owner, in: [record], makesKey: false) }
      // Before the write, so that no crash can leave the old value in the files with no scrub owed.
      let before = record.progress
      try database.ledger.commit { $0.update(table: record.id) { $0.progress.leaveOldValues() } }
      let sealed = try seal(key, in: record)
      if sealed == 0 && database.vault.scope.isWhole {
        try database.ledger.commit { $0.update(table: record.id) { $0.progress = before } }
      }
      return sealed
    }
  }

  private func record(named table: String, among records: [ProtectedTable]) throws -> ProtectedTable {
    let name = tables.catalog.table(named: table)
    guard let record = records.first(where: { $0.name == name }), !record.listedFields.isEmpty, !record.isRollingBack
    else {
      throw MigrationError(
        .usage, "\(table) is not being encrypted", hint: "`\(command: .prepare)` or `\(command: .run)` comes first")
    }
    return record
  }

  private func seal(_ key: [Value], in record: ProtectedTable) throws -> Int {
    var layout = try tables.layout(record.listedFields, of: record, for: .sealing)
    guard key.count == layout.selection.key.columns.count, !layout.selection.key.isMoving else {
      throw MigrationError(
        .usage, "a row of \(record.name) is named by: \(layout.selection.key.names.joined(separator: ", "))")
    }
    layout.narrow(to: RowKey(key))
    let sealing = try tables.walk(
      layout, in: .encrypt, mode: .transient, over: KeyRange(through: RowKey(key)), isSilent: true
    ) { [layout] in try Encryptor(layout, keyring: $0) }
    guard sealing.rows > 0 else { throw MigrationError(.usage, "\(record.name) has no row \(RowKey(key))") }
    layout = try tables.layout(record.listedFields, of: record, for: .reading)
    layout.narrow(to: RowKey(key))
    let counts = try tables.walk(
      layout, in: .validate, mode: .transient, over: KeyRange(through: RowKey(key)), isSilent: true
    ) { [layout] in try Validator(layout, keyring: $0) }.counts
    guard counts.total(of: Outcome.faults + [.status(.skipped)]) == 0 else {
      throw MigrationError(
        .failed, "the row has: \(counts.listing(Outcome.faults + [.status(.skipped)]))",
        hint: counts.remedies(for: Outcome.faults))
    }
    return sealing.counts[.encrypted]
  }
}
