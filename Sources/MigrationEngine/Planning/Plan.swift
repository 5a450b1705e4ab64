import StoreAPI
import Wording

/// What a run or a rollback would do, and what stands in its way.
package struct Plan: Encodable, Sendable {
  package enum Direction: String, Sendable {
    case run, rollback
  }

  package struct Table: Encodable, Sendable {
    package var table: String
    package var key: [String]
    package var versionColumn: String?
    package var fields: [Field]
    package var rows = 0
    /// Rows with a value still to be rewritten. With no key, a value is judged by how it starts.
    package var rowsLeft = 0
    package var batchesLeft = 0
    package var changes: [SchemaChange] = []
    /// About how long its scrub would keep the application out.
    package var scrubSeconds: Double?

    mutating func setBatches(for rows: Int, of size: Int) { batchesLeft = (rows + size - 1) / size }
  }

  package struct Field: Encodable, Sendable {
    package var column: String
    package var type: String
    /// The migration that protects it; nil if the next run will start one.
    package var migration: Int?
    package var into: String?
    package var indexColumn: String?
    package var when: String?

    /// The format that it is converted from, until that is done.
    package var from: String?
    /// What the application's model needs, in a library's format.
    package var model: [String]?
    /// True if a value that the operator has given has proven its key and its settings.
    package var isProven: Bool?

    init(_ field: ProtectedField, in table: TableName, isNew: Bool) {
      from = field.needsSource ? field.source?.formatName : nil
      model = field.library == nil ? nil : field.modelLines(in: table)
      column = field.column
      type = field.originalType.sql
      migration = isNew ? nil : field.migration
      into = field.twin
      indexColumn = field.indexColumn
      when = field.condition
    }
  }

  /// Estimates, in bytes.
  package struct Disk: Encodable, Sendable {
    /// How much the database grows for good.
    package var growth = 0
    package var snapshot = 0
    /// What is needed for a while, for the copy that a scrub makes.
    package var scrub = 0
    /// What is needed for a while, for rows that have been replaced and for the write-ahead log.
    package var log = 0
  }

  package var engine: String
  package var database: String
  package var batchSize: Int
  package var tables: [Table] = []
  package var disk = Disk()
  package var warnings: [Finding] = []
  package var blockers: [Finding] = []

  mutating func add(_ findings: Findings) {
    warnings += findings.warnings.uniqued()
    blockers += findings.blockers.uniqued()
  }

  /// Whether the application's columns or indexes have yet to change.
  package var needsPreparing: Bool { tables.flatMap(\.changes).contains { !$0.edits.contains { $0.kind == .guard } } }
}

package struct Findings {
  package var warnings: [Finding] = []
  package var blockers: [Finding] = []

  mutating func add(_ hazard: Hazard, in table: TableName) { add(hazard.finding(in: table), blocks: hazard.isBlocker) }

  mutating func add(_ finding: Finding, blocks: Bool) {
    if blocks { blockers.append(finding) } else { warnings.append(finding) }
  }
}
