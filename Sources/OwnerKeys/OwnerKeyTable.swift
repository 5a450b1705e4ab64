import FieldCrypto
import MigrationEngine
import StoreAPI
import Wording

/// The `user_keys` table, ours or adopted, in terms of wrapped keys.
package struct OwnerKeyTable {

  package let catalog: TableCatalog
  private let store: any OwnerKeyStore

  package init(_ catalog: TableCatalog, in store: any Store) throws {
    self.catalog = catalog
    self.store = try store.keepingOwnerKeys()
  }

  var foreignWriteMark: Int? { store.foreignWriteMark }

  package func rows(_ query: OwnerKeyQuery) throws -> [WrappedOwnerKey] {
    try store.ownerKeys(query, in: catalog).map(WrappedOwnerKey.init(cells:))
  }

  /// The column's own comparison also finds the rows of other owners, as that of 7 for `007`.
  package func row(of owner: String) throws -> WrappedOwnerKey? {
    try rows(.owners([owner])).first { $0.ownerID == OwnerID(owner) }
  }

  /// The row that holds this key, as its present one or an earlier one. Only the former has an index.
  package func row(holding id: KeyID) throws -> WrappedOwnerKey? {
    try rows(.key(id)).first ?? rows(.mentioning(id)).first { $0.allKeyIDs.contains(id) }
  }

  package func count(_ query: OwnerKeyQuery? = nil) throws -> Int { try store.countOwnerKeys(query, in: catalog) }

  package func remove(_ query: OwnerKeyQuery) throws {
    try store.removeOwnerKeys(query, from: catalog)
    guard try count(query) == 0 else {
      throw StoreError(.other, "\(catalog.name) keeps a key that was deleted from it")
    }
  }

  /// False if some owner has a row already, which stays as it is.
  package func add(_ rows: [WrappedOwnerKey]) throws -> Bool {
    // In one order, so that two jobs cannot deadlock.
    let cells = rows.sorted { $0.owner.utf8.lexicographicallyPrecedes($1.owner.utf8) }.map(catalog.cells)
    let stored: [OwnerID]
    do {
      stored = try store.addOwnerKeys(cells, to: catalog).map(\.ownerID)
    } catch let error as StoreError where error.kind == .rejected {
      let refused = cells.first { (try? store.addOwnerKeys([$0], to: catalog)) == nil }?.first?.ownerID.description
      throw MigrationError(
        .failed, "\(catalog.name) refuses a key for owner \(refused ?? rows.first?.owner ?? ""): \(error.message)",
        hint: "if that owner no longer exists, delete their rows or leave them out with `when`; then repeat the command"
      )
    }
    let respelled = Set(stored).subtracting(rows.map(\.ownerID))
    guard let example = respelled.first else { return stored.count == rows.count }
    try remove(.owners(respelled.map(\.description)))
    throw MigrationError(
      .failed, "\(catalog.name).user_id spells the owner \(example) in another way than the tables do",
      hint: "give it and the `key_per` columns one type")
  }
}

extension TableCatalog {
  /// A row of `user_keys`, written now, in the types that this table has given its columns.
  package func cells(of row: WrappedOwnerKey) -> [Value] {
    let now = Date()
    let texts = [row.owner, row.wrappedDEK, row.kekKDF, row.kdfSalt, row.kdfParams, String(row.schemeVersion)]
    return OwnerKeyColumns.all.enumerated().map { position, name in
      let type = self[column: name]?.type
      let shape = type?.encoding ?? .text
      guard position < texts.count else {
        let isCount = SQLText.folded(type?.base ?? "").contains("int")
        return isCount
          ? Value(.int, ArraySlice(String(Int(now.timeIntervalSince1970)).utf8)) : Value(text: now.timestamp)
      }
      if position == 0 { return Value(ownerID: row.owner, shape: shape) }
      let bytes = ArraySlice(texts[position].utf8)
      if name == "scheme_version" { return Value(.int, bytes) }
      if shape == .blob { return Value(.blob, bytes) }
      return Value(shape == .json ? .json : .text, bytes)
    }
  }
}

extension WrappedOwnerKey {
  package init(cells: [Value?]) {
    let texts = cells.map { String(decoding: $0?.bytes ?? [], as: UTF8.self) }
    self.init(
      owner: cells[0]?.ownerID.description ?? "", wrappedDEK: texts[1], kekKDF: texts[2], kdfSalt: texts[3],
      kdfParams: texts[4],
      schemeVersion: Int(texts[5]) ?? 0)
  }
}
