/// The English words that names are judged by. A term is singular, and written without its underscores.
enum Vocabulary {
  /// What a table's rows are.
  enum Topic {
    case people, money, writing, places
  }

  /// A term's kind, and the topics under which it has it; with none listed, under any. No kind is a harmless term.
  typealias Sense = (kind: DataKind?, topics: Set<Topic>)

  static let longestTerm = 24

  static let columns = index([
    (sense(.email), "email emailaddress emailaddr mailaddress"),
    (sense(.phone), "phone telephone tel mobile cellphone fax msisdn whatsapp contactnumber"),
    (sense(.address), "address addr street streetname addressline"),
    (sense(.address, in: .places), "line house building apartment"),
    (sense(.card), "creditcard debitcard cardnumber cardno cardnum ccnumber ccnum cvv cvc cardexpiry"),
    (sense(.bankAccount), "iban bban bankaccount accountnumber accountno acctno routingnumber sortcode"),
    (sense(.nationalID), "ssn socialsecurity nationalid nationalidentifier nationalinsurance nino nhsnumber"),
    (sense(.nationalID), "passport passportid taxid taxnumber taxpayerid driverlicense driverslicense driverslicence"),
    (sense(.nationalID), "drivinglicence drivinglicense governmentid idcard aadhaar cpf dni bsn pesel"),
    (sense(.nationalID, in: .people), "sin tin idnumber licensenumber licencenumber"),
    (sense(.birthDate), "birthdate birthday dateofbirth dob birthdt birthyear bornon bornat"),
    (sense(.password), "password passwd pwd passphrase passcode"),
    (sense(.password, in: .people, .money), "pin pincode pass"),
    (sense(.token), "token accesstoken authtoken refreshtoken devicetoken sessiontoken pushtoken secret credential"),
    (sense(.token), "apikey secretkey privatekey accesskey signingkey encryptionkey sessionkey licensekey jwt"),
    (
      sense(.token),
      "totp totpseed otpseed mnemonic seedphrase recoverycode backupcode securityanswer sessiondata cookie"
    ),
    (sense(.token), "otp otpcode totpcode mfacode twofactorcode onetimecode smscode verificationcode confirmationcode"),
    (
      sense(.token),
      "resetcode activationcode authcode authorizationcode logincode accesscode securitycode codeverifier"
    ),
    (
      sense(.token),
      "sessionpayload webhookurl hookurl totpkey otpkey authkey appkey masterkey sshkey privkey streamkey connectionstring dsn"
    ),
    (sense(.health), "diagnosis diagnoses allergy medication prescription symptom bloodtype disability"),
    (sense(.health), "medicalhistory medicalrecord medicalcondition mrn healthinsurance insurancenumber policynumber"),
    (sense(.salary), "salary wage income payrate monthlypay annualpay grosspay netpay"),
    (sense(.name), "firstname lastname middlename givenname familyname maidenname surname forename fname lname"),
    (sense(.name), "namefirst namelast"),
    (sense(.name), "legalname realname contactname customername patientname employeename clientname personname"),
    (
      sense(.name),
      "recipientname holdername cardholder accountholder nameoncard emergencycontact nextofkin payee shipname"
    ),
    (sense(.name, in: .people), "fullname displayname nickname"),
    (sense(.locality), "birthplace placeofbirth"),
    (sense(.locality, in: .people, .money, .places), "postalcode postcode zipcode zip city town locality suburb"),
    (sense(.locality, in: .people, .writing, .places), "latitude longitude lat lng lon"),
    (
      sense(.device),
      "ip ipaddress ipaddr remoteaddr remoteaddress macaddress imei licenseplate licenceplate numberplate"
    ),
    (sense(.trait), "ethnicity religion sexualorientation maritalstatus"),
    (sense(.trait, in: .people), "gender sex race nationality"),
    (sense(.amount), "balance creditlimit networth"),
    (sense(.amount, in: .people, .money), "amount bonus"),
    (sense(.amount, in: .money), "total subtotal grandtotal debit credit"),
    (sense(.note), "note memo comment remark"),
    (sense(.note, in: .people), "bio biography"),
    (sense(.note, in: .writing), "body content text message subject title"),
    (sense(nil), "automobile paramount releasenote footnote loadbalance whitebalance webaddress serveraddress"),
    (sense(nil), "hostaddress baseaddress memoryaddress bindaddress listenaddress contractaddress pagetoken"),
    (sense(nil), "imapaddress smtpaddress proxyaddress publiccomment publicnote"),
  ])

  static let tables: [String: Topic] = index([
    (.people, "user customer client person people employee staff member patient student teacher contact guest"),
    (.people, "subscriber applicant candidate lead donor driver passenger resident owner profile recipient buyer"),
    (.people, "attendee participant visitor volunteer worker doctor child children beneficiary friend cardholder"),
    (.money, "payment invoice transaction order account transfer refund payout charge ledger expense bill loan"),
    (.money, "payroll payslip purchase receipt donation deposit withdrawal wallet card bankcard claim"),
    (.writing, "note message journal diary journalentry diaryentry entry comment feedback chat mail email sms ticket"),
    (.writing, "document letter conversation"),
    (.places, "address shipment delivery checkin location"),
  ])

  /// Words that may follow a term and leave its meaning as it is.
  static let qualifiers = set(
    "number no num nr line text value raw plain plaintext json list string str normalized formatted cents usd eur gbp "
      + "due paid net gross home work mobile office primary secondary alt old new last one two archive history backup "
      + "current previous prev pending temp live sandbox hex pem base")
  static let attachedQualifiers = ["number", "cents", "string", "text"]

  /// Words after which even a short term is found inside a word.
  static let modifiers = set(
    "home work office cell mobile business personal private primary secondary alt billing ship shipping mailing contact "
      + "user customer client employee patient owner sender recipient parent api bank internal day evening")

  /// A name that starts with one of these asks a question about the data, or counts it.
  static let questions = set(
    "is has have can should allow show hide use send notify require requires must needs force num count max min")

  /// Names that say nothing without their table's.
  static let generic = set("number no num value key code data payload")

  /// A column whose name ends in one of these holds something made from a secret, and not the secret.
  static let digests = set("hash hashed digest salt bcrypt")
  static let ciphertexts = set("encrypted enc ciphertext cipher bidx iv")

  /// Wherever one of these stands in a name, random values are credentials.
  static let secrets = set("token secret password passphrase credential apikey otp totp")
  /// A name that ends in one of these describes a secret, and does not hold it.
  static let descriptors = set(
    "id uuid guid sid type kind name label prefix hint fingerprint checksum version status at url uri endpoint path")
  /// Keys and tokens that open nothing.
  static let harmlessKeys = set(
    "public pub publishable site idempotency idempotent cache dedup deduplication storage file object blob bucket image "
      + "asset partition shard sort foreign primary unique lock concurrency page sync cursor batch group thread")
  static let storedFiles = set("attachment upload media document photo")
  /// Secret only beside a word of signing in, in their own name or their table's.
  static let codes = set("key code seed value data nonce challenge verifier state slug")
  static let signIns = set(
    "auth oauth authentication authorization token secret credential otp totp mfa factor session login password verification "
      + "verify confirm confirmation reset recovery backup activation invite invitation grant api access emergency")
  static let unsearchedSecrets = set("private secret signing encryption master ssh otp totp seed recovery backup")

  /// Under one of these, two words with capitals are a person's name.
  static let roles = set(
    "signature signer sender recipient owner holder guest contact attendee customer patient payer spouse guardian by")
  /// These have an email address too, and their names and places are no secret.
  static let organizations = set(
    "company companie organization organisation team shop store vendor supplier brand site channel inbox list group "
      + "project campaign template account location department workspace tenant manufacturer provider server partner storage warehouse"
  )

  /// An image under one of these names is of a person, or of their papers.
  static let papers = set(
    "signature passport identity licence license selfie document scan receipt proof kyc contract")
  static let portraits = set("photo picture portrait")

  /// What people write for others to read.
  static let publications = set("description summary excerpt abstract lyric story storie post article page review")

  static let credits = set(
    "author artist composer director actor performer speaker book song track album film entry entrie")

  /// A date with one of these in its name is not a birth.
  static let events = set("hire hired start end created updated joined since from to until at on expiry death")

  private static func sense(_ kind: DataKind?, in topics: Topic...) -> Sense { (kind, Set(topics)) }

  static func set(_ words: String) -> Set<String> { Set(words.split(separator: " ").map(String.init)) }

  private static func index<Meaning>(_ rows: [(Meaning, String)]) -> [String: Meaning] {
    Dictionary(rows.flatMap { meaning, terms in set(terms).map { ($0, meaning) } }) { first, _ in first }
  }
}
