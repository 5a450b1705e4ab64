import Wording

/// The formats that a policy can name, besides the envelope.
package enum FormatRegistry {
  package static let all: [any FormatDescriptor] = [
    CryptoKitFormat(),
    LockboxFormat(),
    RailsFormat(),
    PrismaFormat(),
  ]

  /// The name of migrator's own format.
  package static let envelope = "envelope"

  package static var names: [String] { [envelope] + all.map(\.name) }

  package static func format(named name: String) -> (any FormatDescriptor)? { all.first { $0.name == name } }

  /// The names of all the secrets that their keys are made from.
  package static var keyVariables: [String] {
    let keys = all.flatMap { format in
      [false, true].compactMap { format.key(for: LibrarySettings(format, isDeterministic: $0)) }
    }
    // Keys that are made from one secret come first.
    return (keys.filter { $0.variables.count == 1 } + keys).flatMap(\.variables).uniqued()
  }
}
