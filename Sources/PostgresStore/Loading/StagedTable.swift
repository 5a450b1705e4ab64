import FieldCrypto
import StoreAPI

/// The rows for one table, as text in an unlogged table that lives no longer than the transaction. They travel by COPY,
/// whose data the server does not log.
final class StagedTable {
  private static let bytesPerCopy = 1 << 20

  let destination: Destination
  let name: String
  private let server: Server
  /// The destination's columns, then its probes.
  private let columns: [Destination.Column]
  private let codecs: [CellCodec]
  /// For each cell, the length up to which it need not be sent, if there is one.
  private let safeLengths: [Int?]
  private var data: [UInt8] = []
  private var text: [UInt8] = []
  private(set) var count = 0

  init(_ destination: Destination, position: Int, on server: Server) throws {
    self.destination = destination
    self.server = server
    name = "\(PostgresStore.schema).import_\(position)"
    columns = destination.columns + destination.probes
    safeLengths = destination.columns.map { _ in nil } + destination.probes.map(\.safeLength)
    codecs = columns.map { column in
      let shape = (column.originalType ?? column.type).encoding
      return CellCodec(shape: shape, isInBytes: column.type.encoding == .blob && shape != .blob)
    }
    let cells = codecs.indices.map { "c\($0) text" }.joined(separator: ", ")
    try server.run("CREATE UNLOGGED TABLE \(name) (number bigint, \(cells))")
  }

  func add(_ row: [Value?]) throws {
    count += 1
    data.appendBigEndian(Int16(clamping: row.count + 1))
    data.appendBigEndian(Int32(8))
    data.appendBigEndian(Int64(count))
    for (cell, value) in row.enumerated() {
      guard let value else {
        data.appendBigEndian(Int32(-1))
        continue
      }
      guard encode(value, for: cell), let length = Int32(exactly: text.count) else {
        throw destination.misfit(in: cell, row: destination.name(of: row, number: count))
      }
      let isSent = safeLengths[cell].map { text.count > $0 } ?? true
      data.appendBigEndian(isSent ? length : -1)
      if isSent { data += text }
    }
    if data.count >= Self.bytesPerCopy { try flush() }
  }

  func flush() throws {
    if data.isEmpty { return }
    try server.connection.copy(
      Staging.copyHeader + data + [0xFF, 0xFF], after: "COPY \(name) FROM STDIN (FORMAT binary)")
    data.removeAll(keepingCapacity: true)
  }

  var insertion: String {
    let cells = destination.columns.enumerated().map { "c\($0)::\($1.type.base)" }.joined(separator: ", ")
    return "INSERT INTO \(destination.table.name.sql) (\(destination.columnList)) OVERRIDING SYSTEM VALUE "
      + "SELECT \(cells) FROM \(name)"
  }

  /// PL/pgSQL that raises at the first value that its column would change, with its row and cell in `place`.
  var inspection: String {
    let tests = columns.enumerated().compactMap { cell, column in
      column.keeps("staged.c\(cell)").map { condition in
        let test = "place[2] := \(cell); IF NOT (\(condition)) THEN RAISE data_exception; END IF;"
        return cell < destination.columns.count ? test : "IF staged.c\(cell) IS NOT NULL THEN \(test) END IF;"
      }
    }
    if tests.isEmpty { return "NULL" }
    return
      "FOR staged IN SELECT * FROM \(name) LOOP place[1] := staged.number; \(tests.joined(separator: " ")) END LOOP"
  }

  func rowName(_ number: Int) throws -> String {
    let cells = codecs.indices.map { destination.key.contains($0) ? "c\($0)" : "NULL" }.joined(separator: ", ")
    let result = try server.run("SELECT \(cells) FROM \(name) WHERE number = \(number)")
    return destination.name(of: codecs.indices.map { result.text(0, $0).map(Value.init(text:)) }, number: number)
  }

  /// The first row that a unique index on plain columns has already.
  func collision() throws -> StoreError? {
    for index in destination.table.indexes where index.isUnique && index.predicate == nil {
      let tests = index.terms.compactMap { term in
        destination.columns.firstIndex { $0.name == term.column }.map { cell in
          let column = destination.columns[cell]
          return "present.\(SQLText.quote(column.name)) = staged.c\(cell)::\(column.type.base)"
        }
      }
      guard tests.count == index.terms.count else { continue }
      let join = "\(name) staged JOIN \(destination.table.name.sql) present ON \(tests.joined(separator: " AND "))"
      guard let number = try server.run("SELECT min(staged.number) FROM \(join)").text().flatMap({ Int($0) }) else {
        continue
      }
      return destination.collision(row: try rowName(number), on: index.name)
    }
    return nil
  }

  /// Leaves the value's text in `text`. False for what the column cannot take.
  private func encode(_ value: Value, for cell: Int) -> Bool {
    let column = columns[cell]
    let codec = codecs[cell]
    var value = value
    if value.type == .blob && codec.shape != .blob && !codec.isInBytes { return false }
    if value.type != .blob && codec.shape == .blob && column.type.encoding == .blob {
      // A blob is bound as its hex, and text as it is.
      if column.fidelity == .spelling { return false }
      // A rollback casts the text, and would take a backslash for an escape.
      if cell < destination.columns.count {
        value.type = .blob
      } else if value.bytes.contains(UInt8(ascii: "\\")) {
        return false
      }
    }
    text.removeAll(keepingCapacity: true)
    codec.encode(value, into: &text)
    if column.fidelity == .spelling && value.type == .text && !value.bytes.elementsEqual(text) {
      // A JSON list has become an array, which has to read back as that list.
      var read: [UInt8] = []
      _ = text.withUnsafeBytes { codec.decode($0, into: &read) }
      guard value.bytes.elementsEqual(read) else { return false }
    }
    return !text.contains(0) && JSONString.isUTF8(text[...])
  }
}
