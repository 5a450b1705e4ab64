/// One table's entry in a policy.
package struct TablePolicy: Equatable, Sendable {
  package static let defaultVersionColumn = "encryption_version"

  /// As written: `table` or `schema.table`.
  package var name: Located<String>
  /// The columns to page by; nil lets the catalog choose.
  package var key: [Located<String>]?
  /// The column that names the owner whose key protects a row.
  package var keyPer: Located<String>?
  /// Nil for `version_column: none`.
  package var versionColumn: Located<String>? = Located(TablePolicy.defaultVersionColumn)
  /// An SQL condition that every field's rows must meet.
  package var when: Located<String>?
  /// An SQL condition: the rows that meet it are encrypted before the others.
  package var first: Located<String>?
  /// Nil leaves it to the schema: a table is guarded if its uniqueness rests on a blind index.
  package var isGuarded: Bool?
  package var renamedFrom: Located<String>?
  /// What its values and indexes are bound to, in place of its name.
  package var context: Located<String>?
  package var fields: [FieldPolicy]

  package init(name: Located<String>, fields: [FieldPolicy]) {
    self.name = name
    self.fields = fields
  }
}
