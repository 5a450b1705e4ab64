import Wording

/// A table, as the catalog spells it.
package struct TableName: Hashable, Codable, Sendable, CustomStringConvertible {
  /// Nil in SQLite.
  package var schema: String?
  package var name: String

  package init(schema: String? = nil, name: String) {
    self.schema = schema
    self.name = name
  }

  /// As a policy would name it.
  package var description: String { schema.flatMap { $0 == "public" ? nil : "\($0).\(name)" } ?? name }

  /// With its schema, so that no search path can lead to another table.
  package var qualified: String { schema.map { "\($0).\(name)" } ?? name }

  package var sql: String { (schema.map { SQLText.quote($0) + "." } ?? "") + SQLText.quote(name) }
}

extension TableName {
  package var shellWord: String { description.shellWord }
}
