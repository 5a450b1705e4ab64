import FieldCrypto

/// A column to size up. With no key at hand, a value counts as encrypted if it starts with its format's prefix.
package struct MeasuredColumn: Sendable {
  package var name: String
  package var condition: String?
  /// The existing twin column; a value is done once that is filled.
  package var twin: String?
  package var prefix: String? = EnvelopeFormat.prefix
  /// False for a column that only shares an index with a field.
  package var isField = true

  package init(
    name: String, condition: String? = nil, twin: String? = nil, prefix: String? = EnvelopeFormat.prefix,
    isField: Bool = true
  ) {
    self.name = name
    self.condition = condition
    self.twin = twin
    self.prefix = prefix
    self.isField = isField
  }
}
