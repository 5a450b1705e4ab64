import StoreAPI

struct PostgresDialect: TableDialect {
  private static let keyColumn = "migrator_id"

  private let table: TableName
  /// Every unique index has to hold these.
  private let partitioning: [Attribute]
  private let isPartitionedByExpression: Bool
  private let isSharded: Bool

  init(_ table: TableName, _ relation: Relation, _ attributes: [Attribute], shards: Shards?) {
    isSharded = shards != nil
    self.table = table
    let names = (relation.partitionColumns ?? []) + (shards?.column.map { [$0] } ?? [])
    partitioning = attributes.filter { names.contains($0.name) }
    isPartitionedByExpression = names.contains(nil)
  }

  var bracketsQuote: Bool { false }

  func isBinaryDocument(_ column: String) -> String? { nil }

  /// Before Postgres 17 partitions take no identity column, and a serial would need a grant to each role that inserts.
  var keyRemedy: String {
    if isPartitionedByExpression { return repartitioning }
    if isSharded {
      let holding = partitioning.isEmpty ? "" : " that include \(partitioning.map(\.name).joined(separator: ", "))"
      return
        "give it a unique index on NOT NULL columns\(holding); Citus adds no identity column to a table with shards"
    }
    let addition = "ALTER TABLE \(table.sql) ADD COLUMN \(Self.keyColumn)"
    guard !partitioning.isEmpty else { return "\(addition) bigint GENERATED ALWAYS AS IDENTITY UNIQUE" }
    let key = [Self.keyColumn] + partitioning.map { SQLText.quote($0.name) }
    return "\(addition) uuid NOT NULL DEFAULT gen_random_uuid(), "
      + partitioning.filter(\.isNullable).map { "ALTER COLUMN \(SQLText.quote($0.name)) SET NOT NULL, " }.joined()
      + "ADD UNIQUE (\(key.joined(separator: ", ")))"
  }

  func uniquenessRemedy(for columns: [String]) -> String {
    if isPartitionedByExpression { return repartitioning }
    let lacking = partitioning.map(\.name).filter { !columns.contains($0) }
    return "CREATE UNIQUE INDEX ON \(table.sql) (\((columns + lacking).map(SQLText.quote).joined(separator: ", ")))"
      + (lacking.isEmpty ? "" : "; add \(lacking.joined(separator: ", ")), NOT NULL too, to `key`")
  }

  func nullabilityRemedy(for column: String) -> String {
    "ALTER TABLE \(table.sql) ALTER COLUMN \(SQLText.quote(column)) DROP NOT NULL"
  }

  private var repartitioning: String {
    "partition \(table) by plain columns, since an expression allows no unique index; "
      + "or detach its partitions, give each a key, and list them instead"
  }

  func pads(_ type: ColumnType) -> Bool { type.base == "bpchar" }

  func hasOneMeaning(_ type: ColumnType) -> Bool { type.base == "uuid" }
}
