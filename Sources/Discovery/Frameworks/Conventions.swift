import LibraryFormats
import MigrationEngine
import MigrationPolicy
import StoreAPI
import Wording

/// What the frameworks in a database, and the fields that it has already, ask of a new field.
struct Conventions {
  let frameworks: [Framework]
  /// Nil for the envelope.
  let format: LibrarySettings?

  init(of tables: Tables) throws {
    frameworks = try Framework.allCases.filter { try $0.isPresent(in: tables.catalog, describe: tables.refresh) }
    let usual = frameworks.first?.format
    // An application that reads another format has made its choice.
    let listed = (tables.policy?.tables ?? []).flatMap(\.fields).map { $0.library?.format.name ?? "" }
    let used = listed + tables.state.tables.flatMap(\.fields).map(\.formatName)
    format = used.isEmpty || used.contains { $0 == usual?.format.name } ? usual : nil
  }

  var framework: Framework? { frameworks.first }
  var isCoreData: Bool { frameworks.contains(.coreData) }

  func isBookkeeping(_ table: TableName) -> Bool { frameworks.contains { $0.keepsBooks(in: table) } }

  func owner(of table: TableName) -> Framework? { frameworks.first { $0.owns(table) } }

  /// Whether a column is where the framework keeps the hashes of its users' passwords.
  func hashesPasswords(in column: String, of table: TableName) -> Bool {
    column == "password" && (framework == .django || framework == .laravel)
      && ["user", "users"].contains(where: table.name.hasSuffix)
  }

  /// The blocker for a column that the framework's own code reads.
  func objection(toEncrypting column: String, in table: TableName) -> Finding? {
    owner(of: table).map {
      Finding(
        .frameworkSchema, table, column, "is in a table of \($0.title)'s own, whose code would not decrypt it",
        remedy: "keep such data in a model of your own; or give it `sensitivity: low`")
    }
  }

  /// The blocker for a field that is searched, where its blind index would be a column that the framework does not know.
  func objection(toIndexing field: FieldPolicy, in table: TableCatalog) -> Finding? {
    guard let framework, !framework.toleratesBlindIndexes else { return nil }
    let column = field.name.value
    var names = [ProtectedField.indexColumn(for: column)]
    if case .shared(let suffixes, _, _) = field.library?.format.lookup { names = suffixes.map { column + $0 } }
    guard !names.contains(where: { table[column: $0] != nil }) else { return nil }
    return Finding(
      .frameworkSchema, table.name, column,
      "is searched, which takes the column \(names[0]), and \(framework.title) would not know one that a run added",
      remedy: "add that column to the model, as optional text, and migrate; then list the field")
  }

  /// The blocker for a field whose index the application could no longer keep to.
  func objection(toIndexesOf column: String, in table: TableCatalog, format: LibrarySettings?) -> Finding? {
    for index in table.indexes {
      let isConditional = index.covers(column) && index.predicate != nil
      let isOnExpression = index.terms.contains { $0.column == column && $0.sql.contains("(") }
      if framework == .django, isConditional || isOnExpression {
        return Finding(
          .frameworkSchema, table.name, column, "is under \(index.name), which an encrypted Django field cannot keep",
          remedy:
            "make that a plain unique key, with NULL for no value and `normalize` for Lower(); then list the field")
      }
      if format != nil, index.testsOnlyForEmpty(column, bracketsQuote: table.dialect.bracketsQuote) {
        return Finding(
          .frameworkSchema, table.name, column,
          "is tested for '' by \(index.name), and the framework would encrypt '' too",
          remedy: "use NULL for no value, in the rows and in that index; then list the field")
      }
    }
    return nil
  }

  /// What a field in the envelope needs in its model. A column's type does not tell which class its field has.
  func modelLines(forEnvelopeIn column: TableColumn) -> [String] {
    framework == .django ? ["\(column.name) = encrypted(<the field as it is>)"] : []
  }
}
