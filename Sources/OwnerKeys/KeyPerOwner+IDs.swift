import FieldCrypto
import MigrationEngine
import StoreAPI
import Wording

// Ids that a column holds to be equal, as `007` and 7 or `Bob` and `bob`, are different owners with a key each.
extension KeyPerOwner {
  /// The owner that `written` names, who need not exist. Throws if it is only like another's id.
  package func spelling(ofOwner written: String, in tables: [ProtectedTable]) throws -> String {
    let owned = tables.filter { $0.hasOwners && catalog.tables[$0.name] != nil }
    guard !owned.isEmpty else {
      throw MigrationError(.usage, "no table has a key for each owner", hint: "give it `key_per:` in the policy")
    }
    try requireSamePadding(of: written, in: owned)
    let keyed = try keyTable()?.rows(.owners([written])).map(\.owner) ?? []
    if try keyed.map(OwnerID.init).contains(OwnerID(written)) || hasRows(ofOwner: written, in: owned) { return written }
    guard let similar = try storedID(like: written, in: owned, loosely: true) ?? keyed.first else { return written }
    if owned.allSatisfy({ ownerType(of: $0).map { $0.dialect.hasOneMeaning($0.type) } == true }) { return similar }
    // An owner whose erasure is unfinished may have neither key nor rows.
    if state.ownerKeys?.erasing == written { return written }
    throw MigrationError(
      .usage, "owner `\(written)` has no key and no rows",
      hint: "ids must match exactly; did you mean `\(similar)`? Nothing was changed")
  }

  package func hasRows(ofOwner owner: String, in tables: [ProtectedTable]) throws -> Bool {
    try storedID(like: owner, in: tables, loosely: false) != nil
  }

  /// `char(n)` pads an id, which gives its owner a second key. A command would then reach only some of their rows.
  private func requireSamePadding(of written: String, in tables: [ProtectedTable]) throws {
    guard tables.contains(where: padsOwners) else { return }
    let bare = written.replacing(/\x20+$/, with: "")
    let found = try tables.compactMap { table in
      try storedID(like: bare, in: [table], loosely: padsOwners(of: table)).map {
        (id: OwnerID($0), table: table.name)
      }
    }
    guard let one = found.first, let other = found.first(where: { $0.id != one.id }) else { return }
    throw MigrationError(
      .usage, "the owner is `\(one.id)` in \(one.table) and `\(other.id)` in \(other.table), which makes them two",
      hint: "char(n) pads an id: give the `key_per` columns the type text, then `\(command: .run)`; nothing was changed"
    )
  }

  private func padsOwners(of table: ProtectedTable) -> Bool {
    ownerType(of: table).map { $0.dialect.pads($0.type) } == true
  }

  private func ownerType(of table: ProtectedTable) -> (dialect: any TableDialect, type: ColumnType)? {
    guard let described = catalog.tables[table.name], let name = table.ownerColumn else { return nil }
    return described[column: name].map { (described.dialect, $0.type) }
  }

  /// The owner of the first row that matches.
  private func storedID(like written: String, in tables: [ProtectedTable], loosely: Bool) throws -> String? {
    for table in tables {
      var layout = try self.tables.layout([], of: table, for: .reading)
      layout.narrow(toOwner: written, loosely: loosely)
      let rows = try self.tables.store.rows(layout.selection)
      defer { rows.close() }
      let batch = RowBatch(for: layout.selection)
      try rows.read(Page(range: KeyRange(), limit: 1), into: batch)
      if batch.count > 0, let owner = layout.owner.flatMap({ batch[0, $0] }) { return owner.ownerID.description }
    }
    return nil
  }
}
