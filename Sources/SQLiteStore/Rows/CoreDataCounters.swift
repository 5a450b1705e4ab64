import StoreAPI
import Wording

/// Core Data takes each new object's key from Z_PRIMARYKEY, which has one counter for an entity and all its subentities.
struct CoreDataCounters {
  let connection: Connection

  /// Moves the counter past the table's rows. Throws if they are of an entity that this store has in another table.
  func advance(past table: TableCatalog) throws {
    guard table[column: "Z_PK"] != nil, table[column: "Z_ENT"] != nil, try connection.hasTable("Z_PRIMARYKEY") else {
      return
    }
    let entities = try connection.rows(
      """
      WITH RECURSIVE used AS (SELECT Z_ENT AS entity, max(Z_PK) AS highest FROM \(table.name.sql) GROUP BY Z_ENT),
        lineage(entity, ancestor) AS (
          SELECT entity, entity FROM used
          UNION SELECT entity, Z_SUPER FROM lineage JOIN Z_PRIMARYKEY ON Z_ENT = ancestor),
        root AS (SELECT entity, Z_ENT, Z_NAME FROM lineage JOIN Z_PRIMARYKEY ON Z_ENT = ancestor WHERE Z_SUPER = 0)
      SELECT entity, highest, coalesce(Z_ENT, 0), coalesce(Z_NAME, '') FROM used LEFT JOIN root USING (entity)
      """
    ) { (number: $0.integer(0), highest: $0.integer(1), root: $0.integer(2), rootName: $0.text(3)) }
    for entity in entities {
      // Entities are numbered in the order of their names, so another version of the model may number them otherwise.
      guard entity.root != 0, SQLText.folded(table.name.name).hasPrefix(SQLText.folded("Z" + entity.rootName)) else {
        throw StoreError(
          .rejected,
          "\(table.name) would have rows of entity \(entity.number), which is not that table's in this store",
          hint: "import into a Core Data store of the same model version as the source's")
      }
      try connection.execute(
        "UPDATE Z_PRIMARYKEY SET Z_MAX = max(coalesce(Z_MAX, 0), \(entity.highest)) WHERE Z_ENT = \(entity.root)")
    }
  }
}
