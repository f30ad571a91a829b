/** The price of a cart in cents, after a percentage discount. */
export function cartTotal(items, discountPercent = 0) {
  const subtotal = items.reduce((sum, item) => sum + item.cents, 0);
  return Math.round((subtotal * (100 - discountPercent)) / 100);
}
