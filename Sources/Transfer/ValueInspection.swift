import FieldCrypto
import MigrationEngine
import StoreAPI
import Wording

/// Opens one table's values on their way in, where something depends on what they hold: whether a rollback would give
/// them back, what their blind indexes are, and whether plaintext that the database has got rid of would return.
final class ValueInspection {
  /// The fields whose blind indexes come from the export.
  private(set) var keptIndexes: Set<String> = []
  /// The columns of the blind indexes that are computed here, in the order of their cells.
  private(set) var computedIndexes: [String] = []
  private let table: TableName
  private let intake: OwnerKeyIntake?
  /// A database with no main key has no lookup key either, so nobody can search it yet.
  private let isSearchable: Bool
  private var fields: [(field: ArrivingField, index: (any ValueIndex)?)] = []

  init(_ source: TableMatch, to record: ProtectedTable, during context: ImportContext) throws {
    table = record.name
    intake = record.ownerColumn == nil ? nil : context.intake
    isSearchable = context.hasMainKey
    for recorded in record.fields {
      guard let field = try ArrivingField(recorded, from: source, during: context) else { continue }
      var index: (any ValueIndex)?
      if field.keepsIndex {
        keptIndexes.insert(recorded.column)
      } else if let column = recorded.indexColumn, let keyring = context.ownKeyring {
        index = try recorded.makeBlindIndex(keyring: keyring)
        if index != nil { computedIndexes.append(column) }
      }
      let mayBeUnwanted = field.besideTwin != nil && (recorded.plaintext == .emptied || intake?.hadKeys == true)
      let isChanged = field.newType != nil || field.spelling != nil || Self.needsIndex(field)
      if isChanged || mayBeUnwanted || field.looksErased || intake?.mindsPlaintext == true {
        fields.append((field, index))
      }
    }
    if intake != nil && !fields.isEmpty { context.keyring.remembersOwners = true }
  }

  var probes: [Destination.Column] { fields.compactMap(\.field.probe) }

  /// Takes unwanted plaintext out of `row`, adds the cells of `computedIndexes`, and returns the cells of `probes`.
  func inspect(_ row: inout [Value?], of owner: OwnerID?, named name: () -> String) throws -> [Value?] {
    var probed: [Value?] = []
    for (field, index) in fields {
      var reading = try field.read(row, of: owner)
      guard try field.respell(&row, &reading, of: owner), !(reading.isLocked && field.needsCheck) else {
        throw uncheckedType(of: field, row: name())
      }
      if field.looksErased, row[field.stored] != nil, field.besideTwin.flatMap({ row[$0] }) == nil {
        throw unswitchedTwin(of: field, row: name())
      }
      if field.newType != nil { probed.append(reading.restored) }
      if let index, !reading.isLocked {
        row.append(try Self.cell(of: index, for: field, reading, in: row))
      } else if index != nil || (Self.needsIndex(field) && isSearchable && row[field.stored] != nil) {
        throw missingIndex(of: field, row: name())
      }
      if let cell = field.besideTwin, let plaintext = row[cell], row[field.stored] != nil,
        isUnwanted(plaintext, beside: reading, in: field.record, of: owner)
      {
        row[cell] = nil
      }
      guard let owner, reading.hasPlaintext || field.besideTwin.flatMap({ row[$0] }) != nil else { continue }
      try intake?.admitPlaintext(of: owner, isDue: field.isDue) { "\(table).\(field.record.column), row \(name())" }
    }
    return probed
  }

  private static func needsIndex(_ field: ArrivingField) -> Bool { field.record.lookup != nil && !field.keepsIndex }

  private static func cell(
    of index: any ValueIndex, for field: ArrivingField, _ reading: ArrivingField.Reading, in row: [Value?]
  ) throws -> Value? {
    let unsealed = row[field.stored] == nil ? field.besideTwin.flatMap { row[$0] } : nil
    guard let plaintext = reading.restored ?? unsealed else { return nil }
    var text: [UInt8] = []
    try index.index(of: plaintext.bytes, into: &text)
    return Value(.text, text[...])
  }

  private func isUnwanted(
    _ plaintext: Value, beside twin: ArrivingField.Reading, in field: ProtectedField, of owner: OwnerID?
  ) -> Bool {
    let isEmptied = field.plaintext == .emptied
    if let owner, intake?.forgottenOwners.contains(owner) == true { return isEmptied }
    guard isEmptied || owner.flatMap({ intake?.handedOver.contains($0) }) == true else { return false }
    return twin.isSealed && twin.restored?.bytes == (field.coding?.normalized(plaintext) ?? plaintext).bytes
  }

  private func uncheckedType(of field: ArrivingField, row: String) -> MigrationError {
    let finding = Finding(
      .typeNotChecked, table, field.record.column,
      "has a value that does not open here, in row \(row), and that the type \(field.record.originalType.sql) might change",
      remedy: "import into a column of type text, or of the source's type; or give the library's key; "
        + "or let each owner import their own file")
    return MigrationError(blockers: [finding])
  }

  private func unswitchedTwin(of field: ArrivingField, row: String) -> MigrationError {
    let finding = Finding(
      .twinNotFinal, table, field.record.column,
      "is still in use here, and the export has only its twin in row \(row), which would pass for an erased value",
      remedy:
        "first `\(command: .run)` here; then switch the application to the twin, and `\(command: .finalize, .yes)`")
    return MigrationError(blockers: [finding])
  }

  private func missingIndex(of field: ArrivingField, row: String) -> MigrationError {
    let finding = Finding(
      .indexNotImported, table, field.record.column,
      "would have no blind index in row \(row), so no search would find it: the export's does not apply here, "
        + "and a key to compute it is not at hand",
      remedy: "give this database's main key, and the key of the value; or give the field the source's `lookup`")
    return MigrationError(blockers: [finding])
  }
}
