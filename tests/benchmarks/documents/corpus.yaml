# An invented shop's documents, and questions about them. All of it was written and labelled by a model.
# Each section has a question in its own terms, one in other words, and a second try at that one.
returns:
  - heading: Refunds
    text: A refund is issued to the original payment method within five working days of the parcel reaching our warehouse. Cash refunds are given only in shops.
    plain: How long do refunds take?
    other: When do I get my money back?
    retry: refund reimbursement timing
  - heading: Return period
    text: Goods may be returned within 30 days of delivery. Kettles and other small appliances may be returned within 17 days.
    plain: How many days do I have to return a kettle?
    other: Is it too late to send this thing back after three weeks?
    retry: return deadline period days
  - heading: Exchanges
    text: An unused product can be exchanged for another size or colour once. We charge or credit any difference in price.
    plain: Can I exchange it for a different colour?
    other: Could I swap the red one for blue?
    retry: exchange replace item colour
  - heading: Damaged goods
    text: Report goods that arrive damaged within 48 hours, with a photograph of the packaging. We collect them and send a replacement.
    plain: My order arrived damaged, what now?
    other: The teapot was smashed when I opened the box
    retry: broken damaged on arrival
  - heading: Excluded products
    text: Engraved products, opened food and gift cards cannot be returned unless they are faulty.
    plain: Can engraved knives be returned?
    other: Do you take back personalised stuff?
    retry: custom made non-returnable exceptions
  - heading: Proof of purchase
    text: Bring the receipt or the order number. Without either, we offer store credit at the lowest price of the last 90 days.
    plain: What if I have no receipt?
    other: I lost the till slip
    retry: missing receipt proof of purchase
delivery:
  - heading: Charges
    text: Standard delivery costs 4.90 euros and is free for orders over 60 euros. Express delivery costs 12 euros.
    plain: What does express delivery cost?
    other: How much is postage?
    retry: shipping delivery fee cost
  - heading: Times
    text: Orders placed before 14:00 are dispatched the same day. Standard parcels take two to four working days.
    plain: When are orders dispatched?
    other: How soon will my stuff get here?
    retry: delivery time days
  - heading: International orders
    text: We deliver to Norway, Switzerland and the United Kingdom. The recipient pays customs duties and import tax.
    plain: Who pays customs duties?
    other: Do you ship abroad?
    retry: international overseas delivery countries
  - heading: Tracking
    text: The carrier emails a tracking link once it has scanned the parcel. The link updates every few hours.
    plain: How do I track my parcel?
    other: Where is my package right now?
    retry: track shipment status
  - heading: Missed deliveries
    text: If the recipient is absent, the carrier makes a second attempt and then holds the parcel at a collection point for a week.
    plain: What happens if I miss the delivery?
    other: Nobody will be home on Tuesday
    retry: failed delivery attempt not at home
  - heading: Cancellation
    text: An order can be cancelled or amended on the account page until it is packed. After that it must be returned.
    plain: How do I cancel an order?
    other: I bought it by mistake a minute ago, can you stop it?
    retry: cancel order
payments:
  - heading: Methods
    text: We accept Visa, Mastercard, PayPal and bank transfer. Cheques are not accepted.
    plain: Do you accept PayPal?
    other: Can I use my Amex?
    retry: accepted credit cards payment methods
  - heading: Instalments
    text: Purchases above 200 euros can be paid in three monthly instalments without interest, subject to a credit check.
    plain: Is there interest on instalments?
    other: Can I spread the cost?
    retry: installments financing payment plan
  - heading: Invoices
    text: Business customers can download a VAT invoice from the order page. A company name cannot be added afterwards.
    plain: Where can I download an invoice?
    other: My accountant needs the bill with the tax on it
    retry: VAT invoice
  - heading: Discount codes
    text: One discount code applies per order. Codes do not apply to reduced products and expire after 60 days.
    plain: Can I use two discount codes?
    other: My coupon does not work
    retry: voucher promo code invalid
  - heading: Price matching
    text: If a competitor advertises the identical product for less within 14 days of your purchase, we credit the difference.
    plain: Do you match a competitor's price?
    other: I saw it cheaper somewhere else
    retry: price match lower price
  - heading: Gift cards
    text: Gift cards are valid for three years, online and in shops. The remaining balance is printed on each receipt.
    plain: How long is a gift card valid?
    other: Does the voucher from my aunt run out?
    retry: gift voucher expiry
products:
  - heading: Warranty
    text: Electrical appliances carry a two-year warranty against manufacturing defects. Wear and commercial use are excluded.
    plain: How long is the warranty on appliances?
    other: My blender died after a year, am I covered?
    retry: guarantee warranty faulty appliance
  - heading: Descaling
    text: Descale a kettle monthly with one part vinegar to three parts water. Boil it, leave it for an hour and rinse twice.
    plain: How often should I descale the kettle?
    other: There is white crust at the bottom of it
    retry: limescale removal kettle
  - heading: Cast iron
    text: Wash cast iron by hand, dry it at once and rub it with oil. A dishwasher strips the seasoning and causes rust.
    plain: Can cast iron go in the dishwasher?
    other: My skillet has gone orange
    retry: rusty pan care
  - heading: Sharpening
    text: Our shops sharpen knives of any brand for six euros a blade. Serrated and ceramic blades are excluded.
    plain: Do you sharpen ceramic knives?
    other: My cleaver is blunt
    retry: knife sharpening service
  - heading: Spare parts
    text: Lids, seals and filters are stocked for seven years after a model is discontinued. Quote the serial number on the base.
    plain: Are spare filters available for discontinued models?
    other: I need a new rubber ring for the pressure cooker
    retry: replacement gasket parts
  - heading: Recycling
    text: We take old appliances for recycling free of charge. Remove the batteries first.
    plain: Do you recycle old appliances?
    other: How do I get rid of a dead toaster?
    retry: disposal recycling electrical waste
staff:
  - heading: Annual leave
    text: Employees have 27 days of annual leave. Up to five unused days carry over and lapse on 31 March.
    plain: Does unused leave carry over?
    other: How much vacation do I get?
    retry: holiday entitlement annual leave
  - heading: Sickness
    text: Report sickness to your manager before 09:00. A medical certificate is required from the fourth day of absence.
    plain: When is a medical certificate required?
    other: I have the flu, who do I tell?
    retry: sick leave illness reporting
  - heading: Expenses
    text: Travel expenses are reimbursed if claimed within 30 days. Meals are covered up to 35 euros a day.
    plain: How do I claim travel expenses?
    other: Will the company pay for my train ticket?
    retry: travel expense reimbursement
  - heading: Parental leave
    text: Either parent may take 16 weeks on full salary in the year after a birth or an adoption.
    plain: How long is parental leave?
    other: We are having a baby, what time off is there?
    retry: maternity paternity leave
  - heading: Resignation
    text: The notice period is one month during probation and three months afterwards. Give notice in writing.
    plain: What is the notice period?
    other: I want to quit
    retry: resign termination notice
  - heading: Passwords
    text: A forgotten password is reset by the service desk after a video call. Accounts lock after five failed attempts.
    plain: Who resets a forgotten password?
    other: I cannot log in
    retry: login problem password reset
