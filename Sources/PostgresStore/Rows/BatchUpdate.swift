import FieldCrypto
import StoreAPI

/// What writes a batch's edits and, only if every row was still as it was read, its checkpoint.
///
/// A row that has changed has another `xmin` and is left alone, so no write of the application's is lost. Cells with
/// no edit are never sent, since they may be plaintext.
struct BatchUpdate {
  /// The last one's result has a row only if every edited row was written.
  private(set) var statements: [Statement] = []
  /// The arrays that go by way of the staging table.
  private(set) var staged: [[UInt8]] = []
  private var statement = Statement("")
  private var arrays: [String] = []
  private let isStaged: Bool

  /// `page` is what `batch` was read from.
  init(_ batch: RowBatch, page: QueryResult, queries: RowQueries, checkpoint: StateRecord?, staging: Staging?) {
    isStaged = staging != nil
    statement.isRepeated = true
    let rows = batch.editedRows
    var matches = queries.selection.key.columns.enumerated().map { cell, column in
      let keys = add(rows) { row, text in
        if let key = batch[row, cell] { queries.codecs[cell].encode(key, into: &text) }
      }
      return "t.\(SQLText.quote(column.name))\(column.collate) = \(keys)::\(queries.types[cell].base)"
    }
    func echo(_ cell: Int) -> String {
      add(rows) { row, text in page.withBytes(row, cell) { text.append(contentsOf: $0) } }
    }
    // The row's address saves a search of the index. The key is still compared, since a rewrite moves rows.
    if queries.isOneHeap { matches = matches.map { "(\($0)) IS TRUE" } + ["t.ctid = \(echo(batch.width + 1))::tid"] }
    matches.append("t.xmin = \(echo(batch.width))::xid")
    let assignments = queries.selection.columns.enumerated().compactMap { position, column in
      assignment(to: column.name, cell: batch.keyWidth + position, of: batch, queries)
    }
    let update = """
      UPDATE \(queries.selection.table.name.sql) AS t SET \(assignments.joined(separator: ", "))
      FROM unnest(\(arrays.joined(separator: ", "))) AS e (\(arrays.indices.map { "a\($0)" }.joined(separator: ", ")))
      WHERE \(matches.joined(separator: " AND ")) RETURNING 1
      """
    let written = isStaged ? QuietUpdate.written : "(SELECT count(*) FROM written)"
    let isWhole = "\(written) = \(statement.bind(String(rows.count)))::int8"
    let ending = checkpoint.map { statement.storing($0, if: isWhole) + " RETURNING 1" } ?? "SELECT WHERE \(isWhole)"
    statement.sql = isStaged ? ending : "WITH written AS (\(update)) \(ending)"
    statements = (staging.map { QuietUpdate.statements(running: update, from: $0) } ?? []) + [statement]
  }

  private mutating func assignment(to name: String, cell: Int, of batch: RowBatch, _ queries: RowQueries) -> String? {
    let edits = batch.editedRows.map { batch.edits[$0 * batch.width + cell] }
    let count = edits.count { $0 != nil }
    guard count > 0 else { return nil }
    // Only a version column has no original type and takes integers, and its value is the same for every row.
    let isVersion = queries.selection.columns[cell - batch.keyWidth].originalType == nil && edits[0]?.type == .int
    if isVersion, count == edits.count, let version = edits[0].map({ batch.editedBytes[$0.range] }),
      edits.allSatisfy({ $0.map { batch.editedBytes[$0.range] } == version })
    {
      let number = isStaged ? SQLText.literal(String(decoding: version, as: UTF8.self)) : statement.bind(Array(version))
      return "\(SQLText.quote(name)) = \(number)::\(queries.types[cell].base)"
    }
    var values = TextArray(count: edits.count, capacity: edits.reduce(0) { $0 + ($1?.range.count ?? 0) })
    let codec = queries.codecs[cell]
    for edit in edits {
      guard let edit, let type = edit.type else {
        values.appendNull()
        continue
      }
      values.append { codec.encode(Value(type, batch.editedBytes[edit.range]), into: &$0) }
    }
    let column = SQLText.quote(name)
    let text = add(values)
    let type = queries.types[cell]
    // Plaintext returns to a column of its own type beside a twin. Dividing by zero refuses what would be changed.
    let mayChange = isStaged && !isVersion && !["text", "bytea"].contains(type.sql)
    let fits = type.fits(text) + (codec.shape.money == nil ? "" : " AND (\(MoneyText.isPrinted(text))) IS NOT FALSE")
    let value =
      mayChange ? "CASE 1 / (\(fits))::int WHEN 1 THEN \(text)::\(type.base) END" : "\(text)::\(type.base)"
    if count == edits.count { return "\(column) = \(value)" }
    let isEdited = add(edits) { edit, text in if edit != nil { text.append(UInt8(ascii: "1")) } }
    return "\(column) = CASE WHEN \(isEdited) = '' THEN t.\(column) ELSE \(value) END"
  }

  private mutating func add<Item>(_ items: [Item], _ write: (Item, inout [UInt8]) -> Void) -> String {
    var array = TextArray(count: items.count, capacity: 12 * items.count)
    for item in items { array.append { write(item, &$0) } }
    return add(array)
  }

  /// Returns the expression for a row's element of `array`.
  private mutating func add(_ array: TextArray) -> String {
    if isStaged {
      arrays.append("(SELECT cells FROM staged WHERE number = \(staged.count))")
      staged.append(array.bytes)
    } else {
      arrays.append(statement.bind(array.bytes, as: "text[]"))
    }
    return "e.a\(arrays.count - 1)"
  }
}
