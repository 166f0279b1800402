export const portOf = ({ port, protocol }: URL) => Number(port || (protocol === "https:" ? 443 : 80));
