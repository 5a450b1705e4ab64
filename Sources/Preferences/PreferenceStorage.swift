/// Where an application's preferences are kept.
package protocol PreferenceStorage {
  var label: String { get }
  /// Nil for one that is not set. Anything but text, data and a flag is `other`.
  func values(of names: [String]) throws -> [String: PreferenceValue]
  /// Makes the changes durable, in this order or all at once. Nil removes one.
  func write(_ changes: [(name: String, value: PreferenceValue?)]) throws
  /// Removes what an interrupted write has left beside them, which may hold secrets.
  func removeLeftovers() throws
}

extension PreferenceStorage {
  package func removeLeftovers() {}
}

package enum PreferenceValue: Equatable, Sendable {
  case text([UInt8])
  case data([UInt8])
  case flag(Bool)
  case other

  var json: [UInt8]? {
    switch self {
    case .text(let bytes), .data(let bytes): bytes
    default: nil
    }
  }

  func holding(_ json: [UInt8]) -> PreferenceValue { if case .text = self { .text(json) } else { .data(json) } }
}
