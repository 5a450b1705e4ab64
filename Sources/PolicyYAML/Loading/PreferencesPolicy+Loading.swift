import MigrationPolicy
import Wording

extension PreferencesPolicy {
  enum KeychainKey: String, CaseIterable {
    case service
  }

  enum EntryKey: String, CaseIterable {
    case doneFlag = "done_flag"
    case secrets
  }

  enum SecretKey: String, CaseIterable {
    case path, account, label
  }

  /// Nil for a policy of tables.
  init?(_ policy: Settings<Policy.Key>) throws(PolicyError) {
    guard let given = policy[.preferences] ?? policy[.keychain] else { return nil }
    let example = "keychain: {service: com.example.app}"
    guard policy[.tables] == nil, let keychain = policy[.keychain],
      case .mapping(let listed)? = policy[.preferences]?.content, !listed.isEmpty,
      let service = try Settings<KeychainKey>(keychain, of: "`keychain`", example: example).read(
        .service, with: YAMLNode.name)
    else {
      throw PolicyError(
        "a policy has either `tables`, or `preferences` and a `keychain` with its `service`",
        hint: "for example `\(example)`", at: given.location)
    }
    var entries: [Entry] = []
    for entry in listed {
      let settings = try Settings<EntryKey>(
        entry.value, of: "preference \(entry.key.quotedForMessage)", example: "{secrets: [...]}")
      entries.append(
        try Entry(
          entry.name("a preference's name"), doneFlag: settings.read(.doneFlag, with: YAMLNode.nameSetting)?.value,
          secrets: (settings[.secrets]?.items ?? []).map(Self.secret)))
    }
    self.init(service: service.value, entries: entries)
  }

  private static func secret(_ node: YAMLNode) throws(PolicyError) -> Secret {
    let example = #"{path: "$[*].password", account: "{id}-password"}"#
    let settings = try Settings<SecretKey>(node, of: "a secret", example: example)
    guard let path = try settings.read(.path, with: YAMLNode.name),
      let account = try settings.read(.account, with: YAMLNode.name)
    else {
      throw PolicyError("a secret needs a `path` and an `account`", hint: "for example `\(example)`", at: node.location)
    }
    return try Secret(path: path, account: account.value, label: settings.read(.label, with: YAMLNode.name)?.value)
  }
}
