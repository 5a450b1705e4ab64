import StoreAPI

/// Builds a blind index's index, with no lock that holds up the application where that can be done.
struct IndexBuild {
  /// A table, or one of its partitions.
  private struct Part: Decodable {
    var id: String
    var name: TableName
    var parent: String?
    var isLeaf: Bool
    /// The index that it has under ours already.
    var attached: TableName?
  }

  private let edit: SchemaEdit
  private let table: TableCatalog
  private let server: Server
  private let name: TableName

  init(_ edit: SchemaEdit, on table: TableCatalog, _ server: Server) {
    self.edit = edit
    self.table = table
    self.server = server
    name = TableName(schema: table.name.schema, name: edit.name)
  }

  func change(inTransaction: Bool) throws -> SchemaChange {
    var change = SchemaChange(
      on: table.name, [edit], statements: ["DROP INDEX IF EXISTS \(name.sql)"], lock: PostgresStore.briefLock)
    guard !edit.isUndo, edit.index != nil else { return change }
    let isPartitioned = try Relation.load(table.name, server).isPartitioned
    if inTransaction || (isPartitioned && !table.outlastsLock) {
      change.statements = [creation(of: name, on: table.name.sql)]
      change.lock = "ACCESS EXCLUSIVE, while the index is built"
      return change
    }
    change.isTransactional = false
    change.statements = []
    if isPartitioned {
      try addPartitions(to: &change)
      change.lock += "; each partition's is built with none"
    } else {
      let isBuilt = table.indexes.contains { $0.name == edit.name && $0.isValid }
      change.statements = concurrently(name, on: table.name).suffix(isBuilt ? 1 : 2)
      change.onlineStatements = Set(change.statements)
      change.lock = "none that holds up reads or writes"
    }
    return change
  }

  /// The table's own index becomes valid once every partition has one attached.
  private func addPartitions(to change: inout SchemaChange) throws {
    var names: [String: TableName] = [:]
    for part in try parts() {
      let own = TableName(
        schema: part.name.schema,
        name: "migrator_\(part.id)_\(String(decoding: edit.name.utf8.suffix(40), as: UTF8.self))")
      let index = part.parent == nil ? name : part.attached ?? own
      names[part.id] = index
      guard part.attached == nil else { continue }
      if part.isLeaf { change.onlineStatements.formUnion(concurrently(index, on: part.name)) }
      change.statements +=
        part.isLeaf ? concurrently(index, on: part.name) : [creation(of: index, on: "ONLY \(part.name.sql)")]
      if let parent = part.parent.flatMap({ names[$0] }) {
        change.statements.append("ALTER INDEX \(parent.sql) ATTACH PARTITION \(index.sql)")
      }
    }
  }

  private func parts() throws -> [Part] {
    let named =
      "json_build_object('schema', nspname, 'name', relname) FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace"
    let query = """
      SELECT t.relid::oid::text AS id, t.parentrelid::oid::text AS parent, t.isleaf AS is_leaf,
        (SELECT \(named) WHERE c.oid = t.relid) AS name,
        (SELECT \(named) JOIN pg_index ON indexrelid = c.oid
          WHERE indrelid = t.relid AND c.oid IN (SELECT relid FROM pg_partition_tree(to_regclass($2::text)))) AS attached
      FROM pg_partition_tree($1::text::regclass) AS t ORDER BY level, 1
      """
    return try server.fetch(Part.self, Statement(query, table.name.sql, name.sql))
  }

  /// An interrupted build leaves an invalid index of the same name.
  private func concurrently(_ index: TableName, on table: TableName) -> [String] {
    ["DROP INDEX CONCURRENTLY IF EXISTS \(index.sql)", creation(of: index, on: table.sql, manner: "CONCURRENTLY ")]
  }

  private func creation(of index: TableName, on target: String, manner: String = "") -> String {
    let shape = edit.index ?? SchemaEdit.Index(terms: [], isUnique: false)
    return "CREATE \(shape.isUnique ? "UNIQUE " : "")INDEX \(manner)IF NOT EXISTS \(SQLText.quote(index.name)) "
      + "ON \(target) (\(shape.terms.joined(separator: ", ")))\(shape.predicate.map { " WHERE \($0.stableWhenReparsed)" } ?? "")"
  }
}
