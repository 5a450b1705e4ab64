import FieldCrypto

/// One table's columns, keys and indexes, and what its dialect finds dangerous about them.
package struct TableCatalog: Sendable {
  package var name: TableName
  package var dialect: any TableDialect
  package var columns: [TableColumn] = []
  /// Keys that identify every row, best first.
  package var keys: [WalkKey] = []
  /// False where a key that is paged by may be logged.
  package var mayPageByFields = true
  package var indexes: [TableIndex] = []
  package var hazards: [Hazard] = []
  package var suspicions: [Suspicion] = []
  package var columnLists: [any ColumnList] = []
  package var checks: [TableCheck] = []
  /// Whether each of the guard's triggers fires.
  package var guardTriggers: [Bool] = []
  /// Tells what a query does with its columns.
  package var reader: CodeReader?
  /// A partition, or a table in which a virtual table keeps its rows.
  package var isPartOfAnother = false
  /// The space that it takes with its indexes, where the catalog knows.
  package var bytes = 0
  /// Whether its rows could not be gone through within the limit on a lock.
  package var outlastsLock = false
  /// Its schema and what hangs on it, as text that only changes when they do.
  package var definition = ""

  package init(name: TableName, dialect: any TableDialect) {
    self.name = name
    self.dialect = dialect
  }

  package subscript(column name: String) -> TableColumn? { columns.first { $0.name == name } }

  package var hasGuard: Bool { !guardTriggers.isEmpty }

  /// False if something keeps us from reading all its rows.
  package var isReadable: Bool { !hazards.contains(where: \.blocksTable) }

}

package struct TableColumn: Sendable {
  package var name: String
  package var type: ColumnType
  package var isNullable = true
  /// False where the type must be widened before it can hold an envelope.
  package var holdsAnyText = true
  package var holdsBlobs = true
  /// Whether it may serve as a version column.
  package var holdsIntegers = true
  package var isGenerated = false
  /// Generated from a sequence, so that an INSERT may still give its value.
  package var isIdentity = false
  /// Whether new rows take it from a counter that never goes back.
  package var hasCounter = false
  package var defaultsToEmpty = false
  /// Whether `=` takes no notice of letter case.
  package var ignoresCase = false

  package init(name: String, type: ColumnType) {
    self.name = name
    self.type = type
  }

  package init(rowid name: String) {
    self.init(name: name, type: ColumnType(sql: "integer", base: "integer"))
    type.encoding = .int
  }
}

/// All that is needed to give a widened column its type back. It is stored in the state.
package struct ColumnType: Equatable, Codable, Sendable {
  /// As declared, with its size.
  package var sql: String
  /// With no size and no domain: a cast to it cannot truncate.
  package var base: String
  package var encoding = ValueShape.text
  package var collation: String?
  package var storage: String?
  package var compression: String?

  package init(sql: String, base: String) {
    self.sql = sql
    self.base = base
  }
}

package struct TableIndex: Sendable {
  package struct Term: Sendable {
    /// As it would stand in CREATE INDEX or GROUP BY.
    package var sql: String
    /// The column, if the term is that column or only changes its letter case.
    package var column: String?
    /// The normalization that a blind index needs to find the same values equal.
    package var needs: BlindIndex.Normalization?
    /// The columns that any other expression reads.
    package var reads: [String] = []

    package init(sql: String) {
      self.sql = sql
    }
  }

  package var name: String
  package var terms: [Term] = []
  /// Columns that are stored in it without being part of its key.
  package var included: [String] = []
  package var isUnique = false
  package var treatsNullsAsEqual = false
  /// False for what an interrupted build left behind.
  package var isValid = true
  package var predicate: String?
  /// The columns whose values the predicate reads. A test for NULL reads none.
  package var predicateReads: [String] = []
  package var longestEntry: Int?
  /// How to be rid of it.
  package var removal: String

  package init(name: String, removal: String) {
    self.name = name
    self.removal = removal
  }

  package func covers(_ column: String) -> Bool { terms.contains { $0.column == column } }

  /// Whether all that its condition asks of the column's value is if that is the empty string.
  package func testsOnlyForEmpty(_ column: String, bracketsQuote: Bool) -> Bool {
    let tokens = SQLText.tokens(of: predicate ?? "", bracketsQuote: bracketsQuote)
    let rest = tokens.indices.filter { !tokens[$0].isName || !SQLText.testsForEmpty(tokens, at: $0) }.map { tokens[$0] }
    return predicateReads.contains(column)
      && SQLText.columns([column], readBy: rest, foldsCase: true, valuesOnly: true).isEmpty
  }
}
