export const PRODUCTS = [
  { id: "sencha", name: "Sencha", cents: 1299 },
  { id: "assam", name: "Assam", cents: 849 },
  { id: "rooibos", name: "Rooibos", cents: 699 },
];
const COUPONS = new Map([["SPRING15", 15]]);

export class Cart extends EventTarget {
  /** @type {Map<string, number>} */
  quantities = new Map();
  percentOff = 0;

  /** @param {string} id */
  add(id) {
    this.quantities.set(id, (this.quantities.get(id) ?? 0) + 1);
    this.dispatchEvent(new Event("change"));
  }

  /** @param {string} code */
  useCoupon(code) {
    this.percentOff = COUPONS.get(code.trim().toUpperCase()) ?? 0;
    this.dispatchEvent(new Event("change"));
    return this.percentOff > 0;
  }

  lines() {
    return [...this.quantities].map(([id, quantity]) => ({ id, quantity }));
  }

  order() {
    const subtotal = PRODUCTS.reduce((sum, { id, cents }) => sum + cents * (this.quantities.get(id) ?? 0), 0);
    return { lines: this.lines(), amountCents: (subtotal * (100 - this.percentOff)) / 100 };
  }
}
