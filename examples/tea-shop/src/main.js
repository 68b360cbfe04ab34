import { Cart, PRODUCTS } from "./cart.js";

const cart = new Cart();
/** @param {string} id */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
/** @param {number} cents */
const euros = (cents) => `€${(cents / 100).toFixed(2)}`;

async function checkOut() {
  const response = await fetch("/api/orders", { method: "POST", body: JSON.stringify(cart.order()) });
  const { reference } = await response.json();
  byId("outcome").textContent = response.ok ? "Thank you for your order." : "Something went wrong. Please try again.";
  if (!response.ok) console.error(`Checkout failed, reference ${reference}`);
}

for (const { id, name, cents } of PRODUCTS) {
  const row = document.createElement("li");
  const add = Object.assign(document.createElement("button"), { textContent: `Add ${name}` });
  add.onclick = () => cart.add(id);
  row.append(`${name}, ${euros(cents)}`, add);
  byId("products").append(row);
}
cart.addEventListener("change", () => (byId("total").textContent = euros(cart.order().amountCents)));
byId("apply").onclick = () => cart.useCoupon(byId("coupon").value);
byId("check-out").onclick = checkOut;

// The objects behind the namespaces in chatbot-tester.toml.
Object.assign(window, { shop: { cart, customer: { address: () => "1 Example Street" } } });
