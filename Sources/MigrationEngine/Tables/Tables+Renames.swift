import FieldCrypto
import StoreAPI
import Wording

extension Tables {
  /// Notices a field whose name now belongs to another column or table, as after `RENAME a TO old; ADD a`: it has lost
  /// all its ciphertext, and a column that we know nothing of has some under our key.
  func movedCiphertext(of field: ProtectedField, in table: ProtectedTable) throws -> Finding? {
    guard !field.isRollingBack, vault.scope.isWhole, field.prefix == EnvelopeFormat.prefix,
      table.validation?.fields[field.column]?[.sealed] ?? 0 > 0, let key = state.key,
      let described = catalog.tables[table.name]
    else { return nil }
    let keyID = table.ownerColumn == nil ? "\(key.id)\"" : ""
    let prefixes = [EnvelopeFormat.marker, EnvelopeFormat.paddedMarker].map {
      EnvelopeFormat.prefix + #""\#($0)","kid":""# + keyID
    }
    func holdsCiphertext(_ column: TableColumn, in table: TableCatalog) throws -> Bool {
      let text = "CAST(\(SQLText.quote(column.name)) AS text)"
      let tests = prefixes.map { "substr(\(text), 1, \($0.count)) = \(SQLText.literal($0))" }
      return try column.holdsAnyText && store.hasRows(in: table, where: tests.joined(separator: " OR "))
    }
    guard let own = described[column: field.storedColumn], try !holdsCiphertext(own, in: described) else { return nil }
    var candidates = described.columns.filter { !table.rewrittenColumns.contains($0.name) }.map { (described, $0) }
    for name in catalog.names where !state.tables.contains(where: { $0.name == name }) {
      let other = try store.describe(name)
      if let column = other[column: own.name], other.isReadable { candidates.append((other, column)) }
    }
    return try candidates.first { try holdsCiphertext($1, in: $0) }.map { place, column in
      Finding(
        .missingObject, table.name, field.storedColumn,
        "has lost all its ciphertext, and \(place.name).\(column.name) has some under this key",
        remedy: "if it was renamed, list it in the policy under its new name with `renamed_from:`; "
          + "if not, a `rollback` with \(option: .forget) goes on regardless")
    }
  }
}
