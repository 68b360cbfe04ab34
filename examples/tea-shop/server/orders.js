import { json } from "node:stream/consumers";

/** @type {import("vite").Connect.SimpleHandleFunction} */
export async function orders(request, response) {
  /** @type {any} */
  const order = (await json(request).catch(() => null)) ?? {};
  const reference = crypto.randomUUID().slice(0, 8);
  response.setHeader("content-type", "application/json");
  if (Number.isInteger(order.amountCents)) {
    console.log(`INFO order ${reference} was paid: ${order.amountCents} cents`);
    response.end(JSON.stringify({ reference }));
  } else {
    console.error(`ERROR order ${reference} was declined by the payment gateway: amountCents=${order.amountCents}`);
    response.statusCode = 502;
    response.end(JSON.stringify({ reference }));
  }
}
