/// A CHECK constraint.
package struct TableCheck: Sendable {
  /// What a schema edit knows it by.
  package var name: String
  /// A noun phrase: "the constraint adults_only".
  package var label: String
  package var expression: String
  /// How to be rid of it by hand.
  package var removal: String
  /// Every column that it names.
  package var columns: [String] = []
  /// Those whose values it reads. A test for NULL reads none.
  package var valueReads: [String] = []
  /// Those whose type cannot change under it.
  package var pinnedColumns: [String] = []
  /// What puts it back, where the table's own text does not keep that.
  package var original: SchemaEdit.Check?

  package init(name: String, label: String, expression: String, removal: String) {
    self.name = name
    self.label = label
    self.expression = expression
    self.removal = removal
  }
}
