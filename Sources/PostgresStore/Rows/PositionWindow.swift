import FieldCrypto
import StoreAPI

/// Pages through a table that has no usable key, by where its rows lie.
///
/// No index is in that order, so each query is held to a few blocks, and only those are sorted.
struct PositionWindow {
  /// The system columns that make up the key.
  static let columns = [("ctid", "tid"), ("tableoid", "oid")].map {
    TableColumn(name: $0, type: ColumnType(sql: $1, base: $1))
  }

  /// Of the largest partition, when the walk began.
  private let blocks: Int
  private var span = 4

  /// Each partition has the same positions.
  static func key(isPartitioned: Bool) -> WalkKey { .position(columns.prefix(isPartitioned ? 2 : 1).map(\.name)) }

  init(over table: TableName, on server: Server) throws {
    let query = "SELECT max(pg_relation_size(oid)) / current_setting('block_size')::int FROM tree"
    blocks = try server.run([Statement("\(Relation.tree) \(query)", table.sql)]).integer()
  }

  /// Widens the window until `query` gives the rows that are wanted, or all that there are. `query` is given the first
  /// block that it must leave out, if any; so is the caller.
  mutating func search(_ range: KeyRange, for wanted: Int, query: (Int?) throws -> QueryResult) throws
    -> (rows: QueryResult, end: Int?)
  {
    let start = range.after.flatMap(Self.block) ?? 0
    let last = range.through.flatMap(Self.block) ?? blocks
    span = max(1, span * 7 / 8)
    while true {
      let end = start + span > last ? nil : start + span
      let rows = try query(end)
      // A page of large values may be short, and a wider window would not make it longer.
      if end == nil || rows.count >= wanted || (rows.count > 0 && span >= wanted) { return (rows, end) }
      span *= 2
    }
  }

  private static func block(of key: RowKey) -> Int? {
    key.values.first.flatMap {
      Int(String(decoding: $0.bytes.dropFirst().prefix { $0 != UInt8(ascii: ",") }, as: UTF8.self))
    }
  }
}
