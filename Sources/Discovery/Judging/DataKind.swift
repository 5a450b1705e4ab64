import MigrationPolicy

/// A sort of sensitive data. The raw values are in `init --json`, so they never change.
package enum DataKind: String, Encodable, Sendable {
  case email, phone, address, card, password, token, health, salary, document
  case bankAccount = "bank_account"
  case nationalID = "national_id"
  case birthDate = "birth_date"
  case name, locality, device, trait, amount, note

  var sensitivity: Sensitivity {
    switch self {
    case .name, .locality, .device, .trait, .amount, .note: .medium
    default: .high
    }
  }

  var plural: String {
    switch self {
    case .email: "email addresses"
    case .phone: "phone numbers"
    case .address: "street addresses"
    case .card: "card details"
    case .password: "passwords"
    case .token: "tokens or secrets"
    case .health: "health data"
    case .salary: "earnings"
    case .document: "signatures or documents"
    case .bankAccount: "bank accounts"
    case .nationalID: "national ids"
    case .birthDate: "birth dates"
    case .name: "people's names"
    case .locality: "whereabouts"
    case .device: "device or vehicle ids"
    case .trait: "personal traits"
    case .amount: "amounts of money"
    case .note: "free-text notes"
    }
  }

  var isSecret: Bool { self == .password || self == .token }

  /// A numeric column with the name of any other kind is a count, a flag or a reference.
  var mayBeNumber: Bool {
    [.phone, .card, .password, .salary, .bankAccount, .nationalID, .birthDate, .locality, .amount].contains(self)
  }
}
