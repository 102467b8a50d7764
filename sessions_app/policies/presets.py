"""What each preset is for, as an admin reads it when starting a new policy."""

PURPOSES = {
    "Support": "Orders, refunds and bills. Hides who the customer is, and keeps sums, ages and the state.",
    "Finance": "Banks, lenders and insurers. Hides as Support does, and asks for each step of a calculation.",
    "Healthcare": "Clinics and pharmacies. Hides who the patient is, and keeps conditions and drugs.",
    "Hiring": "Recruiters. Hides who the candidate is, and their age too.",
    "General": "The paper's method. Names go in clear until the score reaches 2.0, and then all is hidden.",
    "Strict": "Hides all that it finds, even what the answer needs. Agents can make no exception.",
}
