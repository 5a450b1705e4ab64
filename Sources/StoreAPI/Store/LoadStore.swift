import FieldCrypto
import Wording

/// Adds rows to an application's tables.
package protocol LoadStore: AnyObject {
  /// The caller holds the transaction, in which the state exists, and rolls it back after any error.
  func loader(into destinations: [Destination]) throws -> any RowLoader

  /// Nil unless the table's rows have a number that is none of its columns.
  func implicitRowid(of table: TableName) throws -> ImplicitRowid?
}

extension StateStore {
  /// Throws unless the engine has that capability.
  package func loading() throws -> any LoadStore {
    guard let store = self as? any LoadStore else {
      throw StoreError(.unusable, "this engine cannot export or import rows")
    }
    return store
  }
}

/// SQLite's rowid, where no column stands for it.
package struct ImplicitRowid: Sendable {
  package var name: String
  /// The objects of the schema that depend on it, each as a noun phrase.
  package var readers: [String]

  package init(name: String, readers: [String]) {
    self.name = name
    self.readers = readers
  }
}

/// Inserts with no trigger fired, no row replaced, no value changed, and no value in a server's log.
package protocol RowLoader: AnyObject {
  /// Rows may come in any order, whatever refers to what. `destination` is a position among those of the loader.
  func add(_ row: [Value?], to destination: Int) throws

  /// Checks whatever is left to check, foreign keys included, and brings counters and full-text indexes up to date.
  func finish() throws
}

/// The columns of a table that rows are loaded into, in the order of a row's cells.
package struct Destination: Sendable {
  /// What has to be the same once a value is stored.
  package enum Fidelity: Sendable {
    case nothing
    /// `1.5` may become `1.50`, but is neither rounded nor cut.
    case value
    /// Ciphertext is bound to its text, or compared with it.
    case spelling
  }

  package struct Column: Sendable {
    package var name: String
    package var type: ColumnType
    /// Set for a field's own column, which may have been widened.
    package var originalType: ColumnType?
    package var fidelity: Fidelity

    package init(_ column: TableColumn, originalType: ColumnType? = nil, keeping fidelity: Fidelity) {
      name = column.name
      type = column.type
      self.originalType = originalType
      self.fidelity = fidelity
    }
  }

  package var table: TableCatalog
  package var columns: [Column]
  /// Further cells, which are only checked: fields' plaintext, each against the type that a rollback would give it.
  package var probes: [Column] = []
  /// Whether the last column is a rowid that gives way to a new one if another row has it.
  package var yieldsRowid = false
  /// The cells that name a row in messages. With none, its number does.
  package var key: [Int]

  package init(_ table: TableCatalog, columns: [Column], key: [Int]) {
    self.table = table
    self.columns = columns
    self.key = key
  }

  package var columnList: String { columns.map { SQLText.quote($0.name) }.joined(separator: ", ") }

  /// `number` counts from 1.
  package func name(of row: [Value?], number: Int) -> String {
    key.isEmpty ? "number \(number)" : RowKey(key.map { row[$0] ?? Value(text: "NULL") }).description
  }

  package func misfit(in cell: Int, row: String) -> StoreError {
    let column = (columns + probes)[cell]
    let place = "\(table.name).\(column.name), row \(row)"
    let type = column.type.sql + (cell < columns.count ? "" : ", which a rollback would restore,")
    guard column.fidelity == .spelling else {
      return StoreError(
        .rejected, "\(place): the type \(type) cannot hold the value exactly",
        hint: "give the column a wider type, or correct the value and export again")
    }
    return StoreError(
      .rejected, "\(place): the type \(column.type.sql) would not keep the value's text, which ciphertext depends on",
      hint: "give the column the type that it has in the source; for plaintext beside a twin, `finalize` the source")
  }

  package func collision(row: String, on constraint: String) -> StoreError {
    StoreError(
      .rejected, "\(table.name), row \(row): it collides with a row that is there already (\(constraint))",
      hint: "no row is ever overwritten, and the other may be an unrelated one; import into empty tables")
  }
}

extension StoreError {
  package static func constraint(_ message: String) -> StoreError {
    StoreError(.rejected, message, hint: "load the tables that the export refers to first, or change the constraint")
  }
}
