"""The context words that announce each kind of value, in the syntax of a rule's label.

A label that is an everyday word in another language counts only in capitals: "SIN", "NIE", "EIN".
"""

from engine.detection.rules.words import COMPOUND, Words

_NR = "(?:nummer|nr)"
# "Número de", "n° du", "codice".
_NO = r"(?:numero|num|nro|no|n°|n\.o|n) (?:(?:de|du|del|di|do|da|de la|della|d') )?"
_CODE = rf"(?:{_NO}|(?:code|codigo|codice|cod|id|identifiant|reference|ref) (?:(?:de|du|del|do|d') )?)"

NATIONAL_ID = Words(
    en="national (?:id|identity|identification|insurance)|social insurance|(?:identity|id) card|(?-i:NINO|NINo|SIN)"
    r"|(?:ni|sin|vat|nino)[\s_]?(?:number|\bno)"
    "|(?:my|his|her|their|your) (?:sin|nino|ni)"
    "|aadh?aa?r(?: card)?|pan (?:card|number|no)"
    "|tfn|tax file|unique taxpayer reference|pesel|ppsn?|nric|hkid|cnic|personnummer|emirates id"
    "|(?:german|french|spanish|italian|dutch|portuguese|brazilian|canadian|indian|australian|british|uk) "
    "(?:tax|social security|id)",
    de=f"steuer (?:id(?: nr)?|{_NR}|identifikations {_NR})|steuerliche identifikationsnummer"
    "|(?-i:IdNr)|st nr|ust id(?: nr)?"
    f"|(?:sozial|renten)versicherungs {_NR}|(?:sv|rv|ahv) {_NR}|(?:personal)?ausweis(?: {_NR})?|(?-i:Perso)",
    fr="sécurité sociale|sécu|nir|insee|carte vitale|numéro fiscal|identifiant fiscal|cni|(?:carte|pièce) d'identité"
    f"|carte nationale d'identité|registre national|assurance sociale|{_NO}(?:tva|avs|ss)|titre de séjour",
    es=r"dni|d\.n\.i|(?-i:NIE)|n\.i\.e|(?:mi|su|el|con) nie|nif|n\.i\.f|seguridad social|seguro social|nuss|nss|curp"
    "|(?-i:RUT|RFC|DUI)|cui[lt]|cédula|documento (?:nacional )?de identidad|identificación fiscal",
    it=r"codice fiscale|cod fisc|c\.f|(?-i:CF)|partita iva|p iva|carta d(?:i|') identità|documento d(?:i|') identità",
    nl=f"bsn|burger service {_NR}|sofi {_NR}|rijksregister(?: {_NR})?|btw (?:{_NR}|id)|(?:identiteits|id) kaart",
    pt="cpf|cnpj|nif|niss|rg|pis|contribuinte|cartão d[eo] cidadão|bilhete de identidade"
    "|segurança social|carteira de identidade|identificação (?:fiscal|civil)",
)
CARD = Words(
    en="cards?|cc|ccn|visa|master card|amex|american express|discover|maestro|jcb|diners|pan|debit|credit",
    de=f"(?:kredit|debit|bank|giro|ec)?karten?(?: {_NR})?",
    fr="carte|cb",
    es="tarjeta",
    it="carta|bancomat",
    nl=f"(?:credit|betaal|bank|pin)(?:card|kaart|pas)(?: {_NR})?|kaart(?: {_NR})?|pas {_NR}",
    pt="cartão",
)
CARD_NUMBER = Words(
    en="card (?:number|no|num)",
    de=f"(?:kredit)?karten {_NR}|kreditkarte",
    fr=f"{_NO}carte(?: bancaire)?|carte (?:bancaire|bleue|de crédit)",
    es=f"{_NO}tarjeta|tarjeta de (?:crédito|débito)",
    it=f"{_NO}carta|carta di (?:credito|debito)",
    nl=f"(?:kaart|creditcard) {_NR}",
    pt=f"{_NO}cartão|cartão de (?:crédito|débito)",
)
ACCOUNT = Words(
    en="ac?count|accounts|acco?n?ut|accont|accts?|acc|ac (?:no|number)|acnt|a/c|checking|chequing|savings"
    "|routing|aba|rtn|sort code|bsb|transit number",
    de=f"{COMPOUND}konto {_NR}|kto(?: nr)?|bankleitzahl|blz",
    fr=f"{_NO}compte(?: bancaire| courant)?|compte (?:n°|no|numéro)|(?-i:RIB)",
    es=f"{_NO}cuenta(?: bancaria| corriente)?|cuenta (?:n°|número)|clabe|cbu",
    it=f"{_NO}conto(?: corrente)?|conto (?:n°|numero)|c/c",
    nl=f"{COMPOUND}rekening {_NR}|rek nr",
    pt=f"{_NO}conta(?: bancária| corrente)?|conta (?:n°|número|corrente)|(?-i:NIB)",
)
# Outside English the bare word is also a bill or a verb, so only a long number after it is an account's.
ACCOUNT_OR_BILL = Words(
    en="account",
    de=f"{COMPOUND}konto|bankverbindung",
    fr="compte(?: bancaire| courant| épargne)?",
    es="cuenta(?: bancaria| corriente| de ahorros?)?",
    it="conto(?: corrente| bancario)?",
    nl="(?:bank|spaar|betaal|tegen)?rekening",
    pt="conta(?: bancária| poupança| à ordem)?",
)
SECURITY_CODE = Words(
    en="cvv2?|cvc2?|ccv|cv2|cvn|csc|cid|security (?:code|number|digits)|card (?:verification )?code|pins?|pin code"
    "|sec code|(?:3|three) digit code|puk",
    de=f"(?:karten)?prüf(?:{_NR}|ziffern?|zahl|code)|sicherheits (?:code|{_NR})|geheim(?:zahl|{_NR})|(?:karten|sim)pin"
    "|dreistelligen? (?:code|kartencode)",
    fr="cryptogramme(?: visuel)?|code (?:de sécurité|secret|confidentiel|de (?:la |ma |sa )?carte)|nip"
    "|code à (?:3|trois) chiffres|(?:le|mon|son) crypto",
    es="código (?:de seguridad|secreto)|número secreto|clave (?:del cajero|de (?:la |mi |su )?tarjeta)"
    "|código de (?:(?:3|tres) (?:dígitos|cifras)|verificación de (?:la|mi|su) tarjeta)",
    it="codice (?:di sicurezza|segreto|(?:a|di) (?:3|tre) cifre)",
    nl="(?:beveiligings|veiligheids|driecijferige) code"
    "|(?:controle|verificatie) code van (?:de|mijn) (?:creditcard|kaart)",
    pt="cód(?:igo)? (?:de )?segurança|código de (?:(?:3|três) dígitos|verificação do cartão)",
)
ON_THE_BACK = Words(
    en="(?:digits|code|numbers?) (?:on|from) the back(?: of (?:the|my|his|her|their|your) card)?"
    "|back of (?:the|my|his|her) card",
    de="(?:ziffern|zahlen|code|(?:drei|3) stellige (?:nummer|zahl)) (?:auf der rückseite|hinten)"
    "(?: (?:auf )?der karte)?|(?:hinten auf|rückseite) (?:der|meiner) (?:kredit)?karte",
    fr="(?:chiffres|code|cryptogramme) (?:au (?:dos|verso)|derrière|à l'arrière)"
    "|(?:(?:dos|verso|arrière) de|derrière) (?:la|ma|sa|votre) carte",
    es="(?:dígitos|números|código) (?:de (?:la parte (?:de )?)?(?:atrás|detrás|trasera)|del reverso|al dorso)"
    "|(?:atrás|detrás|reverso|dorso) de (?:la|mi|su) tarjeta",
    it="(?:cifre|numeri|codice) (?:sul retro|dietro)|(?:retro della|dietro (?:al)?la) (?:mia )?carta",
    nl="(?:cijfers|code) (?:op de achter(?:kant|zijde)|achterop)"
    "|(?:achter(?:kant|zijde) van|achterop) (?:de|mijn|uw) (?:kaart|creditcard|pas)",
    pt="(?:dígitos|números|código) (?:[nd]o verso|de trás|atrás)|(?:verso|trás|atrás) do (?:meu )?cartão",
)
PASSWORD = Words(
    en="pass (?:words?|wd|code|phrase)|pwd?|p/w|pswd",
    de=f"{COMPOUND}(?:pass|kenn)wort|zugangs (?:code|daten)",
    fr="mot de passe|mdp|code (?:d'accès|(?:du )?wifi)",
    es="contraseña|contrasenya|clave (?:de acceso|del wifi|wifi|temporal)|(?:mi|su|tu|nueva) clave|la clave es",
    it="password|psw|parola d'ordine|chiave di accesso",
    nl=f"{COMPOUND}(?:wacht|pas)woord|(?-i:ww)|(?:toegangs|inlog) code",
    pt="senha|palavra (?:passe|chave de acesso)|minha palavra chave",
)
KEY = Words(
    en="(?:api|access|secret|private|license|licence|account|encryption|signing|recovery|auth) keys?|secret|token"
    r"|bearer|authorization:\sbasic|session id|[cx]srf token|credentials?",
    de="(?:api|zugangs|lizenz|wlan|netzwerk|wiederherstellungs) schlüssel",
    fr="clé (?:d'? )?(?:api|accès|secrète|privée|wifi|de licence|de récupération)|jeton",
    es="clave(?: (?:de )?(?:api|secreta|privada|licencia|recuperación))?",
    it="chiave (?:api|segreta|privata|di licenza|di recupero)",
    nl="(?:api|toegangs|licentie|herstel) sleutel",
    pt="chave (?:d[ae] )?(?:api|acesso|secreta|privada|licença|recuperação)",
)
ONE_TIME_CODE = Words(
    en="otp|totp|(?:2fa|mfa|one time|verification|backup|recovery|login|access|auth|sms) (?:pass)?codes?|passcode",
    de="(?-i:TAN)|(?:sms|m|push|photo) tan|(?:bestätigungs|verifizierungs|einmal|freischalt|aktivierungs) code",
    fr="code (?:de (?:vérification|validation|connexion)|à usage unique|(?:reçu par )?sms)",
    es="código (?:de (?:verificación|acceso|un solo uso)|(?:del |por )?sms)",
    it="codice (?:di (?:verifica|accesso)|monouso|(?:via )?sms)",
    nl="(?:verificatie|bevestigings|activatie|eenmalige) code",
    pt="código (?:de (?:verificação|acesso|validação)|(?:do |por )?sms)",
)
SECURITY_QUESTION = Words(
    en="(?:security|secret|challenge|recovery) question",
    de="(?:sicherheits|geheim|kontroll) frage",
    fr="question (?:secrète|de sécurité)",
    es="pregunta (?:secreta|de seguridad)",
    it="domanda (?:segreta|di sicurezza)",
    nl="(?:beveiligings|geheime|controle) vraag",
    pt="pergunta (?:secreta|de segurança)",
)
ANSWER = Words(
    en="answer(?:ed)?", de="antwort", fr="réponse", es="respuesta", it="risposta", nl="antwoord", pt="resposta"
)
# With the questions that are asked for no other reason.
SECURITY_ANSWER = Words(
    en="(?:security|secret|challenge|memorable) (?:answer|word|place)|(?:mother|mom|mum)'?s? maiden name"
    "|name of (?:my|his|her|their|your) first pet|first pet'?s? name",
    de="(?:sicherheits|geheim) antwort|(?:mädchen|geburts)name (?:der|meiner|ihrer|seiner) mutter"
    "|name (?:des|meines|ihres|seines) ersten haustiere?s",
    fr="réponse (?:secrète|de sécurité)|nom de jeune fille de (?:ma|sa|votre|la) mère"
    "|nom de (?:mon|son|votre) premier animal(?: de compagnie)?",
    es="respuesta (?:secreta|de seguridad)|apellido de soltera de (?:mi|su|tu|la) madre"
    "|nombre de (?:mi|su|tu) primera mascota",
    it="risposta (?:segreta|di sicurezza)|cognome da nubile d(?:i mia|i sua|ella) madre"
    "|nome del (?:mio|suo|tuo) primo animale(?: domestico)?",
    nl="(?:beveiligings|geheime?) antwoord|meisjesnaam van (?:mijn|uw|je|zijn|haar) moeder"
    "|naam van (?:mijn|uw|je|zijn|haar) eerste huisdier",
    pt="resposta (?:secreta|de segurança)|nome de solteira da (?:minha |sua )?mãe"
    "|nome do (?:meu|seu) primeiro animal(?: de estimação)?",
)
PASSPORT = Words(
    en="passport|ppt (?:number|no|#)",
    de=f"reisepass(?: {_NR})?|pass {_NR}",
    fr="passeport",
    es="pasaporte",
    it="passaporto",
    nl=f"paspoort(?: {_NR})?",
    pt="passaporte",
)
LICENCE = Words(
    en=r"driv(?:er|ing)'?s?'? licen[cs]e|lic(?:en[cs]e)? (?:number|no|#)|dln?|d\.l|state id",
    de=f"führerschein(?: {_NR})?|fahrerlaubnis(?: {_NR})?|führerausweis",
    fr=f"permis de conduire|{_NO}permis|permis (?:n°|no|numéro)",
    es="(?:carnet?|permiso|licencia) de (?:conducir|conducción|manejo)",
    it="patente(?: di guida)?",
    nl=f"rijbewijs(?: {_NR})?",
    pt="carta de condução|cnh|carteira de (?:motorista|habilitação)",
)
HEALTH = Words(
    en="mrn|medical record|(?:health|patient|hosp|hospital|chart|insurance|beneficiary|group|rx|prescription)"
    "(?: plan| card| record)? (?:id|number|num|no|#)|medicare|medicaid|mbi|nhs",
    de=f"(?:(?:kranken)?versicherten|krankenversicherungs|krankenkassen|patienten|kv) (?:{_NR}|id)|gesundheitskarte",
    fr=f"{_CODE}(?:patient|dossier (?:médical|patient)|mutuelle|assuré|assurance maladie)|ipp|ramq",
    es=f"nhc|nass|cipa?|nuhsa|tsi|tarjeta (?:sanitaria|sip)|historia clínica|{_CODE}(?:paciente|historia|afiliación)",
    it=f"tessera sanitaria|cartella clinica|codice sanitario|{_CODE}(?:paziente|assistito)",
    nl=f"(?:patiënt(?:en)?|verzekerden|zorgpas|zorgverzekerings|zorgpolis) {_NR}",
    pt=f"{_CODE}(?:utente|sns|beneficiário|processo clínico)|utente (?:n°|no|n\\.o)|cns|cartão (?:do )?sus|prontuário"
    "|carteirinha",
)
TRANSACTION = Words(
    en="transaction|txn|trx|tx|(?:payment|transfer|wire|charge|trans) (?:id|ref|reference|confirmation)|utr|arn",
    de=f"transaktion(?:s (?:{_NR}|id|code))?|zahlungsreferenz",
    fr=f"{_CODE}(?:paiement|virement)",
    es=f"transacción|{_CODE}(?:pago|operación|transferencia)",
    it=f"transazione|(?-i:CRO|TRN)|{_CODE}(?:pagamento|bonifico)",
    nl=f"transactie(?: (?:{_NR}|id|code))?|betalingskenmerk",
    pt="transação",
)
CUSTOMER = Words(
    en="(?:customer|membership) (?:number|id)",
    de="(?:kunden|kd|mitglieds|personal|mitarbeiter|vertrags|versicherungs(?:schein)?|policen|polizzen|matrikel|zähler"
    f"|serien|abo|darlehens|mieter|bewerber|teilnehmer|fahrgestell|kundenkarten|vielflieger) (?:{_NR}|id)"
    "|kundenkonto|kundenkarte|kennzeichen",
    fr=f"{_CODE}(?:client|abonnée?|adhérente?|membre|contrat|police|sociétaire|allocataire|étudiant|salarié|série"
    "|compteur|fidélité|prêt)|matricule|carte de fidélité|immatriculation|siret|(?-i:SIREN|PDL)"
    "|(?:contrat|police|client|adhérent) (?:n°|no|numéro)",
    es=f"{_CODE}(?:cliente|soci[oa]|abonad[oa]|emplead[oa]|contrato|afiliad[oa]|colegiad[oa]|alumn[oa]|serie|contador"
    "|préstamo|usuario)|póliza|matrícula|bastidor|(?-i:CUPS)|tarjeta de (?:fidelidad|soci[oa]|puntos)|n[o°] col",
    it=f"{_CODE}(?:cliente|socio|abbonato|dipendente|contratto|tessera|utente|utenza|seriale|telaio)|polizza|matricola"
    "|tessera (?:n|numero)|targa|(?:carta|tessera) fedeltà|(?-i:POD|PDR)",
    nl="(?:klant(?:en)?|lid(?:maatschaps)?|personeels|medewerkers?|contract|polis|relatie|abonnee|abonnements|student(?:en)?"
    f"|debiteur(?:en)?|serie|meter|kvk) (?:{_NR}|id)|kenteken|klantenkaart",
    pt=f"{_CODE}(?:cliente|sóci[oa]|assinante|funcionári[oa]|colaborador|contrato|alun[oa]|série)|instalação|apólice"
    "|matrícula|cartão (?:de )?(?:cliente|fidelidade)",
)
PHONE = Words(
    en="phone|telephone|tel|ph|mobile|mob|cell|cellphone|fax|whatsapp|landline|area code|contact|callback"
    "|(?:call|called|calling|text|ring|reach|reached|dial)(?: (?:me|him|her|them|us|back)){0,2}(?: (?:at|on|from))?"
    "|(?:my|his|her|their|your|home|work|office) number|number to port",
    de=f"(?:telefon|handy|mobil(?:funk)?|festnetz|fax|rückruf)(?: {_NR})?|ruf {_NR}|natel|durchwahl"
    "|(?:erreichbar|erreichen sie mich|rückruf|an|zurück) unter|(?:meine|seine|ihre) nummer",
    fr="portable|fixe|gsm|(?:joignable|joindre|r?appel(?:er|ez)(?: moi| le| la)?) (?:au|sur le)|(?:mon|son) numéro",
    es="teléfono|tel[ef]?f|tfno?|tlfn?o?|móvil|celular|cel|fijo|fono"
    "|(?:llam(?:ar|a|e|en|ad)(?:me|le|la|lo)?)(?: más)? al"
    "|(?:mi|su|nuevo) número",
    it="cellulare|fisso|recapito(?: telefonico)?|(?:ri)?(?:chiama|contatta|avvisa)(?:re|mi|temi|rmi|rl[oa]) al(?:lo)?"
    "|(?:mio|suo) numero",
    nl=f"(?:telefoon|mobiel|gsm)(?: {_NR})?|(?:bereikbaar|bereiken|(?:terug)?bel(?:len)?(?: mij| me)?) (?:op|via|naar)"
    "|(?:mijn|zijn|haar) nummer",
    pt="telefone|telemóvel|tlm|fone|zap|contac?to|lig(?:ar|ue|uem)(?: me)? para(?: o)?|(?:meu|seu) número",
)
USERNAME = Words(
    en="user (?:name|id)|uname|u/n|login(?: name| id)?|handle|screen name|gamertag|nickname|instagram|discord|skype"
    "|telegram",
    de="(?:be)?nutzer(?:name|kennung)?|anmeldename",
    fr="(?:nom d')?utilisateur|identifiant|pseudo",
    es="usuario",
    it="utente|utenza",
    nl="gebruiker(?:snaam)?|inlognaam",
    pt="utilizador|usuário",
)
POSTCODE = Words(
    en="zip(?: code)?|post(?:al)? code|eircode",
    de="plz|postleitzahl",
    fr="code postal",
    es=r"código postal|(?-i:CP)|c\.p",
    it="(?-i:CAP)|codice (?:di avviamento )?postale",
    nl="postcode",
    pt="cep|código postal",
)
BORN = Words(
    en="dob|d[./]o[./]b|date of birth|birth (?:date|day|year)|b day|born",
    de="geburts (?:datum|tag|jahr)|geboren|geb(?: datum| dat)?",
    fr=r"(?:date (?:de )?|année de )?naissance|ddn|(?:née?s?|né\(e\))\s(?:le|en|à|un)",
    es=r"(?:fecha (?:de )?)?nacimiento|f(?:echa|\.|_) (?:de )?nac|nacid[oa]s?|nací|nació|nacieron|cumpleaños",
    it=r"(?:data (?:di )?)?nascita|nat[oai]\s(?:il|nel|ad?)|compleanno",
    nl="geboorte (?:datum|dag|jaar)|geboren|verjaardag",
    pt="(?:data (?:de )?)?nascimento|(?:(?:data|dt) (?:de )?)?nasc|nascid[oa]s?|nasci|nasceu|nasceram",
)
AGE = Words(en="aged?", de="alter", fr="âgée?", es="edad", it="(?-i:[Ee]tà)", nl="leeftijd", pt="idade")
PAY = Words(
    en="salary|salaries|wages?|income|compensation|comp|base pay|take home|paycheck|earn(?:s|ed|ing)?|ctc|pension",
    de=f"{COMPOUND}(?:gehalt|lohn|einkommen|verdienst)|gehalts(?:wunsch|vorstellung)|verdien(?:e|t|en)|(?:betriebs|alters|witwen)?rente",
    fr="salaire|rémunération|revenus?|gagne[sz]?|prétentions(?: salariales)?|retraite",
    es="salario|sueldo|nómina|ingresos|gan[oa]|(?:pretensión|expectativa) salarial",
    it="stipendio|salario|retribuzione|reddito|(?-i:RAL)|guadagn[oa]|paga base|busta paga|pensione",
    nl=f"{COMPOUND}(?:salaris|inkomen)|(?:maand|jaar|uur|bruto|netto)?loon|salarisindicatie|verdient?|pensioen",
    pt="salário|ordenado|remuneração|rendimentos?|renda (?:mensal|anual|familiar)|ganh[oa]|pretensão(?: salarial)?",
)
AMOUNT = Words(
    en="balance|amount|owes?|owed|debt|loan|mortgage|transferred|wired|deposited|withdrew|charged|refund of",
    de="kontostand|saldo|betrag|(?:rest)?schuld(?:en)?|darlehen|kredit|hypothek",
    fr="solde|montant|dette|prêt|virement de",
    es="saldo|importe|monto|deuda|préstamo|hipoteca",
    it="saldo|importo|debito|prestito|mutuo|bonifico di",
    nl="saldo|bedrag|schuld|lening|hypotheek",
    pt="saldo|montante|dívida|empréstimo",
)
METRIC = Words(
    en="revenues?|arr|mrr|nrr|gmv|arpu|ebitda|ebit|(?:gross|net|operating|profit) (?:margin|profit|loss|income)"
    "|margins?|profits?|burn(?: rate)?|churn|turnover|valuation|eps|cash flow|cac|ltv"
    "|(?:net|quarterly|annual|q[1-4]) sales|earnings",
    de="(?:jahres|quartals)(?:umsatz|gewinn)|umsatz|(?:gewinn|brutto)marge",
    fr="chiffre d'affaires|(?:bénéfice|résultat) net|marge (?:brute|nette)",
    es="facturación (?:anual|trimestral)|beneficio neto|margen (?:bruto|neto)",
    it="fatturato|utile netto|margine (?:lordo|netto)",
    nl="(?:jaar|kwartaal)?omzet|nettowinst|(?:winst|bruto)marge",
    pt="faturamento|volume de negócios|lucro líquido|margem (?:bruta|líquida)",
)
FORECAST = Words(
    en="forecast(?:s|ed|ing)?|project(?:ed|ing|ions?)|we (?:project|expect|anticipate)|guidance|outlook is"
    r"|(?:q[1-4]|h[12]|fy \d{2,4}|revenue|sales|next year's) (?:target|budget|plan)",
    de="(?:umsatz|gewinn)(?:prognose|ziel)",
    fr="prévisions? de (?:ventes|croissance)|objectif de ventes",
    es="(?:previsión|objetivo) de (?:ventas|ingresos)",
    it="(?:previsione|obiettivo) di (?:vendita|fatturato)",
    nl="(?:omzet|winst)(?:prognose|verwachting|doel)",
    pt="(?:previsão|meta) de (?:vendas|receita)",
)
CONFIDENTIAL = Words(
    en="confidential|internal(?: use)? only|under nda|trade secret|embargoed|not yet public"
    "|do not (?:share|distribute)",
    de="vertraulich|nur intern",
    fr="strictement confidentiel|usage interne",
    es="confidencial|uso interno",
    it="confidenziale|strettamente riservato",
    nl="vertrouwelijk|alleen intern",
    pt="confidencial|sigiloso",
)
NAME_FIELD = Words(
    en="(?:first|last|full|given|family|middle|maiden|customer|patient|client|contact|holder|employee) name"
    "|surname|card holder",
    de="(?:vor|nach|familien|geburts|kunden)name|(?:konto|karten)inhaber(?:in)?",
    fr="prénom|nom (?:de famille|complet|du client)",
    es="apellidos?|nombre (?:completo|del cliente)",
    it="cognome|intestatario",
    nl="(?:voor|achter|klant)naam|rekeninghouder",
    pt="sobrenome|apelido|nome (?:completo|do cliente)",
)
ORIGIN = Words(
    en="ethnicity|race|nationality|ethnic (?:group|origin)",
    de="staatsangehörigkeit|nationalität|ethnie",
    fr="nationalité|origine ethnique",
    es="nacionalidad|etnia",
    it="nazionalità|cittadinanza",
    nl="nationaliteit|etniciteit",
    pt="nacionalidade|etnia",
)
BLOOD_GROUP = Words(
    en="blood (?:type|group)",
    de="blutgruppe",
    fr="groupe sanguin",
    es="grupo sanguíneo",
    it="gruppo sanguigno",
    nl="bloedgroep",
    pt="tipo sanguíneo",
)
