import FieldCrypto

/// A place in a policy file. Lines and columns count from 1.
package struct SourceLocation: Equatable, Sendable, CustomStringConvertible {
  package var file: String
  package var line: Int
  package var column: Int

  package init(file: String, line: Int, column: Int) {
    self.file = file
    self.line = line
    self.column = column
  }

  package var description: String { "\(file):\(line):\(column)" }
}

/// A setting and where it was written, so that a fault that only the database reveals can still point at its line.
package struct Located<Value: Equatable & Sendable>: Equatable, Sendable {
  package var value: Value
  /// Nil for a default, and for a setting that was never text.
  package var location: SourceLocation?

  package init(_ value: Value, at location: SourceLocation? = nil) {
    self.value = value
    self.location = location
  }

  /// Two settings that say the same are equal wherever they stand.
  package static func == (left: Self, right: Self) -> Bool { left.value == right.value }
}
