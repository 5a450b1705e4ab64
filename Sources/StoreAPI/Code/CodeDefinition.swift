/// A view or a function, through which other code may reach a table.
package struct CodeDefinition: Sendable {
  package enum Kind: Sendable {
    case view, function
  }

  package var kind: Kind
  package var name: TableName
  /// A view's query, or a function's body.
  package var body: [SQLText.Token]
  /// The names of a function's inputs, empty where one has none; or those that a view gives its columns in a list.
  package var parameters: [String]

  package init(_ kind: Kind, named name: TableName, body: [SQLText.Token], parameters: [String] = []) {
    self.kind = kind
    self.name = name
    self.body = body
    self.parameters = parameters
  }
}
