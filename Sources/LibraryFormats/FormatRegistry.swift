import Wording

/// The formats that a policy can name, besides the envelope.
package enum FormatRegistry {
  package static let all: [any FormatDescriptor] = [
    CryptoKitFormat(),
    LockboxFormat(),
    RailsFormat(),
    PrismaFormat(),
    FernetFormat(),
    LaravelFormat(),
    TinkFormat(),
    NIP44Format(),
  ]

  /// The name of migrator's own format.
  package static let envelope = "envelope"

  package static var names: [String] { [envelope] + all.map(\.name) }

  package static func format(named name: String) -> (any FormatDescriptor)? { all.first { $0.name == name } }

  /// The names of all the secrets that their keys are made from.
  package static var keyVariables: [String] {
    let usual = all.map { LibrarySettings($0) }
    let keys = (usual + usual.flatMap { $0.alternatives.map(\.settings) }).compactMap(\.key)
    let salts = all.compactMap { if case .shared(_, let variable, _) = $0.lookup { variable } else { nil } }
    // Keys that are made from one secret come first.
    return (keys.filter { $0.variables.count == 1 } + keys).flatMap(\.variables).uniqued() + salts
  }
}
