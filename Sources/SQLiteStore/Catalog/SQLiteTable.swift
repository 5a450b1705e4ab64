import StoreAPI
import Wording

/// What SQLite's pragmas and schema text say about one table.
struct SQLiteTable {
  struct Column {
    var name: String
    var type: String
    var isNotNull: Bool
    var defaultValue: String
    /// From 1; 0 outside the primary key.
    var placeInPrimaryKey: Int
    var isGenerated: Bool
  }

  let connection: Connection
  let name: TableName
  /// `table`, `virtual` or `shadow`.
  let kind: String
  let hasRowid: Bool
  let isStrict: Bool
  let columns: [Column]
  let indexes: [SQLiteIndex]
  /// Itself, and every object that names it.
  let objects: [SchemaObject]
  let text: TableText

  init(_ name: TableName, on connection: Connection) throws {
    self.connection = connection
    self.name = name
    let listed = try connection.rows("SELECT type, wr, strict FROM pragma_table_list(?)", name.name) {
      ($0.text(0), $0.integer(1) == 0, $0.integer(2) == 1)
    }
    objects = try connection.objects(around: name.name)
    guard let traits = listed.first, let own = objects.first(where: { $0.type == "table" && $0.belongs(to: name.name) })
    else { throw StoreError(.other, "the table \(name) is gone", hint: "repeat the command") }
    (kind, hasRowid, isStrict) = traits
    text = TableText(own.sql)
    columns = try connection.rows(
      #"SELECT name, type, "notnull", dflt_value, pk, hidden FROM pragma_table_xinfo(?) WHERE hidden <> 1"#, name.name
    ) {
      Column(
        name: $0.text(0), type: $0.text(1), isNotNull: $0.integer(2) == 1, defaultValue: $0.text(3),
        placeInPrimaryKey: $0.integer(4), isGenerated: $0.integer(5) != 0)
    }
    indexes = try SQLiteIndex.all(of: name.name, among: objects, on: connection)
  }

  var columnNames: [String] { columns.map(\.name) }

  var primaryKey: [Column] { columns.filter { $0.placeInPrimaryKey > 0 } }

  var triggers: [SchemaObject] { objects.filter { $0.type == "trigger" && $0.belongs(to: name.name) } }

  var views: [SchemaObject] { objects.filter { $0.type == "view" } }

  /// A name for the rowid that no column shadows.
  var rowidName: String? {
    ["rowid", "_rowid_", "oid"].first { hasRowid && !columnNames.contains(where: $0.isSameName) }
  }

  /// An INTEGER PRIMARY KEY is the rowid itself, so it alone has no index.
  var rowidColumn: String? {
    indexes.contains(where: \.isPrimaryKey) || kind == "virtual" ? nil : primaryKey.first?.name
  }

  func catalog() throws -> TableCatalog {
    var table = TableCatalog(name: name, dialect: SQLiteDialect(table: name))
    table.columns = columns.map(describe)
    table.keys = try keys()
    table.indexes = indexes.map { $0.described(columns: columnNames, of: name) }
    let code = try codeAroundTable()
    let reader = reader(through: code)
    table.reader = reader
    table.hazards = try hazards() + columnUses(in: code, by: reader)
    table.suspicions = try filledFullTextIndexes()
    table.isPartOfAnother = kind == "shadow"
    table.checks = checks
    table.guardTriggers = triggers.filter(\.isGuard).map { _ in true }
    table.definition = objects.filter { $0.belongs(to: name.name) || $0.type == "view" }.map(\.sql).joined(
      separator: ";\n")
    return table
  }

  func columns(readBy tokens: some Collection<SQLText.Token>, valuesOnly: Bool = false) -> [String] {
    SQLText.columns(columnNames, readBy: tokens, foldsCase: true, valuesOnly: valuesOnly)
  }

  /// A view may not compile here, for want of the application's functions. Then its text has to tell.
  func columns(readBy view: SchemaObject) -> [String] {
    (try? connection.columns(of: name.name, readBy: "SELECT * FROM \(SQLText.quote(view.name))"))
      ?? (view.tokens.contains { $0.matches("*") } ? columnNames : columns(readBy: view.tokens))
  }

  /// Each is known by its text, since most have no name.
  private var checks: [TableCheck] {
    text.checks.map { found in
      let expression = text.sql[bytes: found.expression.span]
      var check = TableCheck(
        name: expression, label: found.name.map { "the constraint \($0)" } ?? "CHECK (\(expression))",
        expression: expression,
        removal: "re-create \(name) without that constraint")
      check.columns = columns(readBy: found.expression)
      check.valueReads = columns(readBy: found.expression, valuesOnly: true)
      return check
    }
  }

  private func describe(_ column: Column) -> TableColumn {
    var described = TableColumn(name: column.name, type: ColumnType(sql: column.type, base: column.type))
    described.isNullable = !column.isNotNull && column.name != rowidColumn
    described.isGenerated = column.isGenerated
    described.defaultsToEmpty = ["''", "\"\""].contains(column.defaultValue)
    described.hasCounter =
      column.name == rowidColumn
      && objects.contains { $0.type == "table" && $0.belongs(to: name.name) && $0.mentions("autoincrement") }
    // By SQLite's rules of affinity, these types would turn a 1 into '1' or 1.0.
    let type = SQLText.folded(column.type)
    let converts = ["char", "clob", "text", "real", "floa", "doub"].contains { type.contains($0) }
    described.holdsIntegers = type.contains("int") || !(converts || (isStrict && type == "blob"))
    let isText = ["char", "clob", "text"].contains { type.contains($0) } || type.isEmpty || (isStrict && type == "any")
    described.type.encoding =
      if type.contains("int") { .number } else if isText { .text } else if type.contains("blob") { .blob } else {
        .number
      }
    return described
  }

}
