import FieldCrypto
import MigrationEngine
import StoreAPI
import Wording

/// Turns an export's rows of one table into those of the database's, whose schema is ready for them.
final class RowConversion {
  private struct Move {
    var cell: Int
    var format: any ValueFormat
    var rowKey: [Int]
  }

  let destination: Destination
  /// Whether a blind index is left empty, for a run to fill once the database has a main key.
  let lacksIndexes: Bool
  private let inspection: ValueInspection
  private(set) var resealed = 0
  private var count = 0
  /// For each of the destination's columns, its cell in the export.
  private let cells: [Int]
  /// These are the export's cells too.
  private let booleans: [Int]
  private let indexes: [Int]
  private let owner: Int?
  /// Set for an owner's file.
  private let onlyOwner: OwnerID?
  private let intake: OwnerKeyIntake?
  private let moves: [Move]

  init(_ source: TableMatch, to record: ProtectedTable, in table: TableCatalog, during context: ImportContext) throws {
    let keys = context.keys
    let cell = source.cell
    onlyOwner = context.owner
    intake = context.intake
    inspection = try ValueInspection(source, to: record, during: context)
    // Where the columns that serve the fields go. Nil leaves one out.
    var companions: [String: String?] = [:]
    if let version = source.record.versionColumn {
      companions[version] = .some(record.versionColumn ?? table[column: version]?.name)
    }
    for field in source.record.fields {
      guard let index = field.indexColumn else { continue }
      let isKept = inspection.keptIndexes.contains(field.column)
      companions[index] = .some(isKept ? record[field: field.column]?.indexColumn : nil)
    }
    let computed = inspection.computedIndexes
    lacksIndexes = record.fields.contains { [kept = inspection.keptIndexes] field in
      field.indexColumn.map { !kept.contains(field.column) && !computed.contains($0) } ?? false
    }

    let bound = record.fields.flatMap { ($0.bind == .row ? $0.rowKey : []) + ($0.twin == nil ? [] : [$0.column]) }
    var cells = [Int]()
    var columns = [Destination.Column]()
    var booleans = [Int]()
    for (position, original) in source.columns.enumerated() {
      guard let name = companions[original.name] ?? original.name else { continue }
      guard let column = table[column: name] else {
        throw MigrationError(.usage, "\(table.name) has no column \(name), which the export has", hint: "add it")
      }
      if column.isGenerated && !column.isIdentity { continue }
      let field = record[field: name]
      let isBound = bound.contains(name) || name == record.ownerColumn
      if field == nil, BooleanSpelling(from: original.encoding, to: column.type.encoding) == .digits {
        guard !isBound else { throw Self.boundBoolean(name, in: table.name) }
        booleans.append(position)
      }
      cells.append(position)
      columns.append(
        Destination.Column(column, originalType: field?.originalType, keeping: isBound ? .spelling : .value))
    }
    guard !columns.isEmpty else { throw MigrationError(.failed, "the export has no column for \(table.name)") }
    guard Set(columns.map(\.name)).count == columns.count else {
      throw MigrationError(.failed, "the export has two columns for one of \(table.name)", hint: "nothing was changed")
    }
    var key = source.record.key.compactMap { name in columns.firstIndex { $0.name == name } }
    for (offset, name) in computed.enumerated() {
      guard let column = table[column: name] else {
        throw MigrationError(.failed, "\(table.name) has no column \(name)")
      }
      cells.append(source.columns.count + (source.hasRowid ? 1 : 0) + offset)
      columns.append(Destination.Column(column, keeping: .value))
    }
    let rowid = try Self.keptRowid(of: source, in: table, during: context)
    // A row with a key of its own needs no particular number, unless something refers to it by that.
    let yieldsRowid = rowid?.readers.isEmpty == true && !key.isEmpty
    if let rowid {
      if key.isEmpty { key = [columns.count] }
      cells.append(source.columns.count)
      columns.append(Destination.Column(TableColumn(rowid: rowid.name), keeping: yieldsRowid ? .nothing : .value))
    }
    self.cells = cells
    self.booleans = booleans
    var destination = Destination(table, columns: columns, key: key)
    destination.yieldsRowid = yieldsRowid
    destination.probes = inspection.probes
    self.destination = destination
    indexes = source.record.fields.compactMap { cell($0.indexColumn) }
    // The cell that is stored there, whatever the export calls it.
    owner =
      zip(columns, cells).first { $0.0.name == record.ownerColumn }?.1
      ?? (context.owner == nil ? cell(record.ownerColumn) : nil)
    moves = try record.fields.compactMap { field in
      guard let keyring = keys.rotation?.keyring, record.ownerColumn == nil, field.isUnderMainKey,
        let stored = cell(field.storedColumn)
      else { return nil }
      return Move(cell: stored, format: try field.makeFormat(keyring: keyring), rowKey: field.rowKey.compactMap(cell))
    }
  }

  /// Whether a row that is there already would collide with its copy. An implicit rowid may have changed since.
  var findsCopies: Bool {
    destination.table.keys.contains { !$0.isImplicit && Set($0.names).isSubset(of: destination.columns.map(\.name)) }
  }

  /// Returns the cells of the destination's columns and probes.
  func convert(_ exported: [Value?]) throws -> [Value?] {
    count += 1
    func name() -> String {
      destination.name(of: cells.map { $0 < exported.count ? exported[$0] : nil }, number: count)
    }
    let ownerValue = owner.flatMap { exported[$0] }
    if let onlyOwner, ownerValue?.ownerID != onlyOwner {
      throw MigrationError(ownersFile: "holds a row that is not that owner's: \(destination.table.name), row \(name())")
    }
    var row = exported
    let probed = try inspection.inspect(&row, of: ownerValue?.ownerID, named: name)
    for cell in booleans { row[cell] = row[cell].map(BooleanSpelling.digits.applied) }
    if let forgotten = intake?.forgottenOwners, !forgotten.isEmpty, let ownerValue,
      forgotten.contains(ownerValue.ownerID)
    {
      for cell in indexes + Array(exported.count..<row.count) { row[cell] = nil }
    }
    for move in moves {
      guard let value = row[move.cell] else { continue }
      var bytes: [UInt8] = []
      guard
        let type = try move.format.reseal(value, in: RowContext(values: move.rowKey.map { exported[$0] }), into: &bytes)
      else { continue }
      row[move.cell] = Value(type, bytes[...])
      resealed += 1
    }
    return cells.map { row[$0] } + probed
  }

  /// The table's implicit rowid, if the export's numbers go into it. Throws if they cannot, and something reads them.
  private static func keptRowid(of source: TableMatch, in table: TableCatalog, during context: ImportContext) throws
    -> ImplicitRowid?
  {
    guard context.isSameEngine, let rowid = try context.tables.store.loading().implicitRowid(of: table.name) else {
      return nil
    }
    // Among other owners' rows, the numbers of an owner's file mean nothing.
    if source.hasRowid && context.owner == nil { return rowid }
    guard let reader = rowid.readers.first else { return nil }
    throw MigrationError(
      .usage, "\(reader) reads the rowids of \(table.name), which this export cannot give back",
      hint: "import a whole export that this version has made; or, if new rowids will do, drop \(reader) "
        + "for the import; nothing was changed")
  }

  private static func boundBoolean(_ column: String, in table: TableName) -> MigrationError {
    MigrationError(
      .usage, "\(table).\(column) is a boolean that ciphertext depends on, so it cannot become 1 or 0",
      hint: "give the column the type text; nothing was changed")
  }
}
