/// What the planner knows of a database.
package struct Catalog: Sendable {
  /// `sqlite` or `postgres`.
  package var engine: String
  /// The database's name for messages. It never holds a password.
  package var label: String
  /// Tells it from a copy of itself, however it was reached.
  package var identity = ""
  package var names: [TableName]
  /// Where a name with no schema is looked for.
  package var searchPath: [String?] = [nil]
  /// Whether names that differ in ASCII letter case are the same name.
  package var foldsCase = false
  package var longestName = Int.max
  package var longestValue = Int.max
  package var snapshotDirectory: String
  /// Whether other databases have that folder as their default too.
  package var sharesSnapshotDirectory = false
  /// The size of what a scrub copies whichever tables it is for; nil where it copies those tables alone.
  package var scrubbedBytes: Int?
  /// Bytes a second, where a rewrite keeps the application out of one table.
  package var rewriteRate: Double?
  /// Whether a scrub can do without such a lock.
  package var scrubsOnline = false
  /// How large the write-ahead log may grow, however little is written.
  package var logBytes = 0
  /// How many large values a row can hold.
  package var widestRow = Int.max
  /// What applies whichever tables are listed.
  package var hazards: [Hazard] = []
  /// The tables described so far.
  package var tables: [TableName: TableCatalog] = [:]

  package init(engine: String, label: String, names: [TableName], snapshotDirectory: String) {
    self.engine = engine
    self.label = label
    self.names = names
    self.snapshotDirectory = snapshotDirectory
  }

  package func sameName(_ left: String, _ right: String) -> Bool {
    left == right || (foldsCase && SQLText.folded(left) == SQLText.folded(right))
  }

  /// The table that a person means by `written`, which may have a schema.
  package func table(named written: String, among candidates: [TableName]? = nil) -> TableName? {
    let candidates = candidates ?? names
    for schema in searchPath {
      if let name = candidates.first(where: { $0.schema == schema && sameName($0.name, written) }) { return name }
    }
    return candidates.first { sameName("\($0.schema ?? "main").\($0.name)", written) }
  }

  package func column(named written: String, in table: TableCatalog) -> TableColumn? {
    table.columns.first { sameName($0.name, written) }
  }

  /// Describes those of `wanted` that exist and are not described yet.
  package mutating func describe(_ wanted: [TableName], using store: any CatalogStore) throws {
    let existing = Set(names)
    for name in wanted where existing.contains(name) && tables[name] == nil {
      tables[name] = try store.describe(name)
    }
  }
}
