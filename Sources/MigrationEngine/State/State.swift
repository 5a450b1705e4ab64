import StoreAPI

/// What a database has recorded about its encryption, less the checkpoints and the history.
package struct State: Equatable, Sendable {

  package var key: KeyRecord?
  /// The ways to the data key, oldest first. While there are any, `key` stays.
  package var slots: [KeySlot] = []
  package var ownerKeys: OwnerKeysRecord?
  package var tables: [ProtectedTable] = []
  /// Oldest first.
  package var migrations: [Migration] = []

  var unfinishedScrub: UnfinishedScrub?

  package init() {}

  init(_ records: [StateRecord]) throws {
    key = try records.meta(KeyRecord.name)
    ownerKeys = try records.meta(OwnerKeysRecord.name)
    unfinishedScrub = try records.meta(UnfinishedScrub.name)
    slots = records.filter { $0.table == .keys }.map(KeySlot.init(orDamaged:))
      .sorted { ($0.createdAt, $0.id) < ($1.createdAt, $1.id) }
    tables = try records.filter { $0.table == .tables }.map(ProtectedTable.init).sorted { $0.id < $1.id }
    migrations = try records.filter { $0.table == .migrations }.map(Migration.init).sorted { $0.id < $1.id }
  }

  /// Records what format 1 did not.
  mutating func fillInEarlierFormat() {
    let finalized = Set(migrations.filter { $0.snapshot.status == .deleted }.map(\.id))
    for index in tables.indices {
      // A rollback had begun by taking each twin with no plaintext beside it for the value.
      tables[index].updateFields { if $0.isRollingBack && $0.twin != nil { $0.isSwitched = true } }
      if tables[index].progress.isValidated {
        tables[index].updateFields { $0.markFilled() }
      }
      if tables[index].fields.contains(where: { $0.plaintext == .dropped && !finalized.contains($0.migration) }) {
        tables[index].progress.leaveOldValues()
      }
    }
  }

  package subscript(table id: Int) -> ProtectedTable? { tables.first { $0.id == id } }

  /// Nil for a table that has no field, even if a schema change of ours is still on record.
  package func protectedTable(named name: TableName) -> ProtectedTable? {
    tables.first { $0.name == name && !$0.fields.isEmpty }
  }

  package mutating func put(_ table: ProtectedTable) {
    tables = (tables.filter { $0.id != table.id } + [table]).sorted { $0.id < $1.id }
  }

  package mutating func update(table id: Int, _ change: (inout ProtectedTable) -> Void) {
    if let index = tables.firstIndex(where: { $0.id == id }) { change(&tables[index]) }
  }

  package mutating func update(migration id: Int, _ change: (inout Migration) -> Void) {
    if let index = migrations.firstIndex(where: { $0.id == id }) { change(&migrations[index]) }
  }

  /// The one that `prepare` has begun, and that the next run takes up.
  package var preparedMigration: Migration? { liveMigrations.first { $0.status == .prepared } }

  /// The migrations that still protect a field.
  package var liveMigrations: [Migration] {
    let live = Set(tables.flatMap(\.fields).map(\.migration))
    return migrations.filter { live.contains($0.id) }
  }

}
