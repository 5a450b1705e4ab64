import Wording

/// A fault in a policy, with the place and the way out.
package struct PolicyError: Error, Equatable, CustomStringConvertible {
  package var message: String
  package var hint: Advice?
  package var location: SourceLocation?

  package init(_ message: String, hint: Advice? = nil, at location: SourceLocation? = nil) {
    self.message = message
    self.hint = hint
    self.location = location
  }

  package var description: String { location.map { "\($0): \(message)" } ?? message }
}
