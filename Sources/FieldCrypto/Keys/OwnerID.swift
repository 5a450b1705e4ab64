/// Whose key protects a row. Ids are compared byte for byte, as a database does: to `String`, both spellings of "é"
/// are one, and two owners would share a key.
package struct OwnerID: Hashable, Sendable, CustomStringConvertible {
  package let description: String

  package init(_ text: String) {
    description = text
  }

  package static func == (left: OwnerID, right: OwnerID) -> Bool {
    var (left, right) = (left.description, right.description)
    return left.withUTF8 { left in
      right.withUTF8 { UnsafeRawBufferPointer(left).hasSameBytes(as: UnsafeRawBufferPointer($0)) }
    }
  }

  package func hash(into hasher: inout Hasher) {
    var text = description
    text.withUTF8 { hasher.combine(bytes: UnsafeRawBufferPointer($0)) }
  }
}
