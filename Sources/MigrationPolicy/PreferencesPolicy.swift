import FieldCrypto
import Wording

/// Which secrets leave an application's preferences for the keychain.
package struct PreferencesPolicy: Equatable, Sendable {
  package struct Secret: Equatable, Sendable {
    package let path: JSONPath
    /// The member that the path ends in.
    package let member: String
    /// Text in which `{name}` stands for a sibling member.
    package let account: String
    package let label: String

    package init(path written: Located<String>, account: String, label: String?) throws(PolicyError) {
      do {
        path = try JSONPath(written.value)
      } catch {
        throw PolicyError(error.message, hint: error.hint.map { Advice($0) }, at: written.location)
      }
      guard let member = path.lastMember else {
        throw PolicyError(
          "a secret's `path` must end in a member's name", hint: "for example `$[*].password`", at: written.location)
      }
      self.member = member
      self.account = account
      self.label = label ?? account
    }

    package var siblings: [String] { account.matches(of: /\{([^{}]+)\}/).map { String($0.1) } }
  }

  /// One preference that holds JSON.
  package struct Entry: Equatable, Sendable {
    package let name: String
    package let doneFlag: String?
    package let secrets: [Secret]

    package init(_ name: Located<String>, doneFlag: String?, secrets: [Secret]) throws(PolicyError) {
      self.name = name.value
      self.doneFlag = doneFlag
      self.secrets = secrets
      let readsSecret = secrets.contains { secret in
        secrets.contains { secret.path.conflicts(with: $0.path) || secret.siblings.contains($0.member) }
      }
      guard !secrets.isEmpty, !readsSecret, doneFlag != name.value else {
        throw PolicyError(
          "a preference needs `secrets`, none of which a filter or an `account` reads, and a `done_flag` of another name",
          hint: "for example `secrets: [{path: \"$[*].password\", account: \"{id}\"}]`", at: name.location)
      }
    }
  }

  package let service: String
  package let entries: [Entry]

  package init(service: String, entries: [Entry]) {
    self.service = service
    self.entries = entries
  }
}
