import FieldCrypto
import MigrationEngine
import MigrationPolicy
import Wording

/// The JSON in one preference, and the places in it where the policy says that a secret belongs.
struct PreferenceDocument {
  struct Place {
    /// Nil where a sibling that names it is missing.
    var account: String?
    var label: String
    /// Nil if the member is absent, null or empty.
    var secret: String?
    /// Whether it holds something that is not text.
    var isUnfit: Bool
    var path: String
  }

  let entry: PreferencesPolicy.Entry
  let stored: PreferenceValue
  private(set) var places: [Place] = []

  init(_ stored: PreferenceValue, of entry: PreferencesPolicy.Entry, in storage: String) throws {
    self.entry = entry
    self.stored = stored
    var found: [Place] = []
    _ = try edited(in: storage) { place, _, _ in found.append(place) }
    places = found
  }

  /// The preference, with the member at each place as `change` leaves it.
  func edited(in storage: String, _ change: (Place, _ member: String, inout JSONObject) -> Void) throws
    -> PreferenceValue
  {
    var json = stored.json
    for secret in entry.secrets {
      json = json.flatMap {
        secret.path.editingParents(in: $0[...]) { change(Self.place(of: secret, in: $0), secret.member, &$0) }
      }
    }
    guard let json else {
      throw MigrationError(
        .usage, "the preference \(entry.name) of \(storage) is not JSON, or is damaged", hint: "nothing was changed")
    }
    return stored.holding(json)
  }

  private static func place(of secret: PreferencesPolicy.Secret, in object: JSONObject) -> Place {
    var isNamed = true
    let account = secret.account.replacing(/\{([^{}]+)\}/) { match in
      let number = object[String(match.1)].map { String(decoding: $0, as: UTF8.self) }.flatMap {
        Double($0) == nil ? nil : $0
      }
      let text = object.string(String(match.1)) ?? number
      isNamed = isNamed && text != nil
      return text ?? ""
    }
    let text = object.string(secret.member)
    let isUnfit = text?.utf8.contains(0) ?? (object[secret.member].map { !$0.elementsEqual("null".utf8) } ?? false)
    return Place(
      account: isNamed ? account : nil, label: secret.label, secret: text?.isEmpty == false ? text : nil,
      isUnfit: isUnfit, path: secret.path.text)
  }
}
